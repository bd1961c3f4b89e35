"""The errors of intake. Unreadable never leaves the package: callers get a Rejection."""

from collections.abc import Iterator
from contextlib import contextmanager

from rulebook.errors import CotermError


class BadOption(CotermError, ValueError):
    """An option for reading files has a value that is not allowed. The message begins with its keyword."""

    def __init__(self, problem: str = "", option: str = "") -> None:
        super().__init__(f"`{option}` {problem}" if option else problem)
        self.problem, self.option = problem, option

    def with_flag(self) -> "BadOption":
        return BadOption(f"--{self.option.replace('_', '-')} {self.problem}") if self.option else self


class Unreadable(CotermError):
    def __init__(self, cause: str, row: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.row = row
        self.orders: tuple[str, ...] = ()  # those that a file which is refused whole has lines of


def quoted(text: str, width: int = 60) -> str:
    """A sender's text, short and printable, for a message."""
    shown = "".join(character if character.isprintable() else " " for character in text[:width])
    return f'"{shown}..."' if len(text) > width else f'"{shown}"'


@contextmanager
def damaged_as(kind: str) -> Iterator[None]:
    """Document libraries raise almost anything on a damaged file."""
    try:
        yield
    except Unreadable:
        raise
    except Exception as error:
        raise Unreadable(f"the file is damaged, or is not {kind}; save it again") from error
