"""What a program can rely on in a class or function. Run in a release's checkout, it prints that release's list.

A row is a dotted name, a tab and then either a class's attributes, or in brackets the arguments of a call.
"""

import dis
import inspect
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any

OURS = ("cotermsite", "evaluations", "orders", "rulebook")


def is_ours(thing: Any) -> bool:
    return str(getattr(thing, "__module__", "")).partition(".")[0] in OURS


def attributes_of(cls: type) -> set[str]:
    """Its own public names, with those that its methods set. A library's base class stands for all that it gives."""
    found = set()
    for base in cls.__mro__[:-1]:
        if not is_ours(base):
            found.add(f"<{base.__name__}>")
            continue
        found |= {*vars(base), *inspect.get_annotations(base)}
        for method in filter(inspect.isfunction, vars(base).values()):
            pairs = pairwise(dis.get_instructions(inspect.unwrap(method)))
            found |= {then.argval for first, then in pairs if (first.argval, then.opname) == ("self", "STORE_ATTR")}
    return {name for name in found if not name.startswith(("_", "<_"))}


def arguments_of(function: Callable[..., Any]) -> list[str]:
    """As they are declared, with `=` after each that has a default, and without private ones."""
    signature = inspect.signature(function)
    bare = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else None)
        for each in signature.parameters.values()
        if not each.name.startswith("_")
    ]
    return str(inspect.Signature(bare))[1:-1].replace("=None", "=").replace(",", "").split()


def rows(path: str, thing: Any) -> Iterator[str]:
    if inspect.isclass(thing):
        names = sorted(attributes_of(thing))
        yield f"{path}\t{' '.join(names)}"
        for name in names:
            if inspect.isroutine(member := getattr(thing, name, None)) and is_ours(member):
                yield from rows(f"{path}.{name}", member)
        if not (is_ours(thing.__init__) or hasattr(thing, "_fields")):
            return
    if callable(thing):
        yield f"{path}\t({' '.join(arguments_of(thing))})"


if __name__ == "__main__":  # given the release's list of names
    import django

    django.setup()
    for module, *names in map(str.split, Path(sys.argv[1]).read_text().splitlines()):
        try:
            found = [(f"{module}:{name}", getattr(import_module(module), name)) for name in names]
        except Exception as error:
            print(f"Left out {module}: {error}", file=sys.stderr)
            continue
        for path, thing in found:
            if is_ours(thing) and (inspect.isclass(thing) or inspect.isroutine(thing)):
                print(*rows(path, thing), sep="\n")
