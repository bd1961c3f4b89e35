"""Each measurement beside its baseline, and the table of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from cotermsite.benchmark.bench import Bench, StepFailed
from cotermsite.benchmark.corpus import write_forms, write_tables
from cotermsite.benchmark.salesforce_org import made_up_org, write_exports
from cotermsite.benchmark.salesforce_server import SalesforceServer
from cotermsite.benchmark.slow_model import SECONDS_PER_REPLY, slow_model
from evaluations.corpus.quarter import QuarterPlan, write_quarter

CALLS_AT_A_TIME = 16


class Sizes(NamedTuple):
    small: int = 1000
    medium: int = 10_000
    large: int = 100_000
    model: int = 640


class Ratio(NamedTuple):
    what: str
    against: str
    target: str
    result: str
    met: bool


def write_files(folder: Path, sizes: Sizes, parts: Sequence[str] = ()) -> None:
    """Leaves out the slow files that none of `parts` reads."""
    parts, orders = parts or list(PARTS), write_forms(folder / "forms", sizes.medium)
    for name, count in sizes._asdict().items():
        if name == "model" or "tables" in parts:
            write_tables(folder / name, orders, count)
    for count in {sizes.small, sizes.medium} if "quarter" in parts else ():
        write_quarter(QuarterPlan(orders=count), folder / f"quarter-{count}")


def measure(
    benches: Sequence[Bench], sizes: Sizes, *, at_once: bool, parts: Sequence[str] = ()
) -> dict[str, list[Ratio]]:
    """`parts` names those of PARTS to measure; by default, all."""

    def on(bench: Bench) -> tuple[str, list[Ratio]]:
        return bench.name, [ratio for name in parts or PARTS for ratio in PARTS[name](bench, sizes)]

    with ThreadPoolExecutor(len(benches) if at_once else 1) as pool:
        return dict(pool.map(on, benches))


def _forms_ratio(bench: Bench, sizes: Sizes) -> Ratio:
    with bench.database(f"{sizes.medium:,} forms") as run:
        imported, stored = run("check_orders", bench.folder / "forms", "columns"), run("bulk_create")
    return _times(f"Import {sizes.medium:,} orders, text forms", "`bulk_create` of its rows", imported, stored, 2.5)


def _paper_ratio(bench: Bench, sizes: Sizes) -> Ratio:
    with bench.database("paper") as run:
        read, extracted = run("paper_steps.read_form"), run("paper_steps.extract_words")
    if not read["is_proved"]:
        raise StepFailed("The two-page form was not read and proved.")
    return _times("Read a vendor's form of two pages", "pdfplumber's `extract_words`", read, extracted, 2)


def _storage_ratios(bench: Bench, sizes: Sizes) -> Iterator[Ratio]:
    small, medium, large = (f"{count:,}" for count in sizes[:3])
    with bench.database(f"{medium} orders") as run:
        some = run("check_orders", bench.folder / "medium", "columns")
        some_verified, some_stored = run("verify"), run("bulk_create")
    with bench.database(f"{small} orders") as run:
        run("check_orders", bench.folder / "small", "columns")
        few_pages, few_checks = run("pages")["pages"], run("connection_steps.api_checks")
    with bench.database(f"{large} orders") as run:
        many = run("check_orders", bench.folder / "large", "columns")
        hashed, verified, many_pages = run("read_and_hash"), run("verify"), run("pages")["pages"]
        many_checks = run("connection_steps.api_checks")

    yield _times(f"Import {medium} orders, CSV", "`bulk_create` of its rows", some, some_stored, 3)
    yield _times(f"Import {large} orders, CSV", medium, many, some, 1.1 * sizes.large / sizes.medium)
    yield _times("Its peak memory", medium, many, some, 1.5, "megabytes")
    for name, page in many_pages.items():
        ratio, queries = _times(f"{name} at {large}", small, page, few_pages[name], 2), few_pages[name]["queries"]
        yield ratio._replace(
            target=f"{ratio.target}, same queries",
            result=f"{ratio.result}, {page['queries']} / {queries} queries",
            met=ratio.met and page["queries"] == queries,
        )
    yield _times(f"`POST checks` at {large}", small, many_checks, few_checks, 1.2)
    yield _times(f"`verify_audit` at {large}", "reading and hashing its rows", verified, hashed, 3)
    yield _times("Its peak memory", medium, verified, some_verified, 1.2, "megabytes")


def _quarter_ratios(bench: Bench, sizes: Sizes) -> Iterator[Ratio]:
    def imported(count: int) -> tuple[dict[str, Any], dict[str, Any]]:
        with bench.database(f"a quarter of {count:,}", f"quarter-{count}/records") as run:
            return run("check_orders", bench.folder / f"quarter-{count}/orders", "columns"), run("bulk_create")

    (few, _), (some, stored) = imported(sizes.small), imported(sizes.medium)
    yield _times(f"Import a quarter of {sizes.medium:,}, CPQ report", "`bulk_create` of its rows", some, stored, 2.5)
    yield _times("Its peak memory", f"{sizes.small:,}", some, few, 1.5, "megabytes")


def _model_ratio(bench: Bench, sizes: Sizes) -> Ratio:
    ideal = CALLS_AT_A_TIME / SECONDS_PER_REPLY
    limits = {"COTERM_MODEL_CONCURRENCY": str(CALLS_AT_A_TIME), "COTERM_MAX_CALLS_PER_DAY": str(2 * sizes.model)}
    with slow_model() as url, bench.database("model", COTERM_BASE_URL=url, COTERM_MODEL="slow", **limits) as run:
        figures = run("check_orders", bench.folder / "model", "model")
    rate = figures["replies"] / figures["seconds"]  # an order that needed no call of its own is not counted
    what = f"`model`, {sizes.model:,} orders, {SECONDS_PER_REPLY * 1000:.0f} ms, {CALLS_AT_A_TIME} at a time"
    return Ratio(what, f"{ideal:.0f} orders a second", "≥ 90%", f"{rate / ideal:.0%} ({rate:.1f})", rate >= 0.9 * ideal)


def _sync_ratio(bench: Bench, sizes: Sizes) -> Ratio:
    """The stand-in runs in this process, so the sync's time includes waiting for it."""
    org, folder, reader = (
        made_up_org(sizes.medium),
        bench.folder / f"org for {bench.name}",
        {"COTERM_READER": "columns"},
    )
    write_exports(org, folder)
    with bench.database("export", **reader) as run:
        imported = run("connection_steps.import_exports", folder)
    with SalesforceServer(org).serving() as server, bench.database("sync", **reader, **server.settings) as run:
        synced = run("connection_steps.sync", folder)
    if not imported["passed"] == synced["passed"] == sizes.medium:
        raise StepFailed(
            f"Every quote is sound, but {imported['passed']} imported and {synced['passed']} synced passed."
        )
    ratio = _times(f"Sync {sizes.medium:,} quotes", "importing their exports", synced, imported, 1.5)
    return ratio._replace(result=f"{ratio.result}, {len(server.requests)} requests")


PARTS: dict[str, Callable[[Bench, Sizes], Iterable[Ratio]]] = {
    "forms": lambda bench, sizes: [_forms_ratio(bench, sizes)],
    "tables": _storage_ratios,
    "quarter": _quarter_ratios,
    "paper": lambda bench, sizes: [_paper_ratio(bench, sizes)],
    "model": lambda bench, sizes: [_model_ratio(bench, sizes)],
    "sync": lambda bench, sizes: [_sync_ratio(bench, sizes)],
}


def _times(
    what: str, against: str, ours: Mapping[str, Any], baseline: Mapping[str, Any], most: float, key: str = "seconds"
) -> Ratio:
    scale, unit = (1, "MB") if key == "megabytes" else (1000, "ms") if ours[key] < 1 else (1, "s")
    ratio = ours[key] / baseline[key]
    result = f"{ratio:.2f}× ({ours[key] * scale:.1f} / {baseline[key] * scale:.1f} {unit})"
    return Ratio(what, against, f"≤ {most:.3g}×", result, ratio <= most)


def markdown_table(by_database: Mapping[str, Sequence[Ratio]]) -> str:
    rows = [["what", "against", "target", *by_database], ["---"] * (3 + len(by_database))]
    for ratios in zip(*by_database.values(), strict=True):
        rows.append([*ratios[0][:3], *(each.result + ("" if each.met else " **missed**") for each in ratios)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
