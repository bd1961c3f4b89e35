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
Figures = Mapping[str, Any]
_BULK_CREATE = "`bulk_create` of its rows"
_API_CHECKS = "connection_steps.api_checks"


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
    value: float = 0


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


def median_of(ratios: Iterable[Ratio]) -> Ratio:
    """Of one measurement's rounds, with their range."""
    ranked = sorted(ratios, key=lambda ratio: ratio.value)
    middle, spread = ranked[len(ranked) // 2], f", range {ranked[0].value:.2f}–{ranked[-1].value:.2f}"
    return middle._replace(result=middle.result + spread * (len(ranked) > 1))


def _imports(bench: Bench, orders: str, records: str = "records.json") -> Iterator[tuple[Figures, Figures]]:
    """For each round, an import into a new database, and `bulk_create` of the rows that it wrote."""
    for _ in range(bench.rounds):
        with bench.database(orders, records) as run:
            yield run("check_orders", bench.folder / orders, "columns"), run("bulk_create")


def _forms_ratio(bench: Bench, sizes: Sizes) -> Ratio:
    what = f"Import {sizes.medium:,} orders, text forms"
    return median_of(_times(what, _BULK_CREATE, *pair, 2.5) for pair in _imports(bench, "forms"))


def _paper_ratio(bench: Bench, sizes: Sizes) -> Ratio:
    with bench.database("paper") as run:
        read, extracted = run("paper_steps.read_form"), run("paper_steps.extract_words")
    if not read["is_proved"]:
        raise StepFailed("The two-page form was not read and proved.")
    return _times("Read a vendor's form of two pages", "pdfplumber's `extract_words`", read, extracted, 2)


def _storage_ratios(bench: Bench, sizes: Sizes) -> Iterator[Ratio]:
    small, medium, large = (f"{count:,}" for count in sizes[:3])
    what = f"Import {medium} orders, CSV"
    yield median_of(_times(what, _BULK_CREATE, *pair, 3) for pair in _imports(bench, "medium"))
    with bench.database(f"{medium} orders") as run:
        some, some_verified = run("check_orders", bench.folder / "medium", "columns"), run("verify")
    with bench.database(f"{small} orders") as on_few, bench.database(f"{large} orders") as on_many:
        many = on_many("check_orders", bench.folder / "large", "columns")
        verified = [(on_many("verify"), on_many("read_and_hash")) for _ in range(bench.rounds)]
        on_few("check_orders", bench.folder / "small", "columns")
        on_few("review_a_few")
        on_many("review_a_few")
        # The two sizes take turns, so that a machine whose speed drifts favours neither.
        pages = [(on_many("pages")["pages"], on_few("pages")["pages"]) for _ in range(bench.rounds)]
        checks = [(on_many(_API_CHECKS), on_few(_API_CHECKS)) for _ in range(bench.rounds)]

    yield _times(f"Import {large} orders, CSV", medium, many, some, 1.1 * sizes.large / sizes.medium)
    yield _times("Its peak memory", medium, many, some, 1.5, "megabytes")
    for name in pages[0][0]:
        yield median_of(_page_times(f"{name} at {large}", small, ours[name], few[name]) for ours, few in pages)
    yield median_of(_times(f"`POST checks` at {large}", small, *pair, 1.2) for pair in checks)
    yield median_of(_times(f"`verify_audit` at {large}", "reading and hashing its rows", *pair, 3) for pair in verified)
    yield _times("Its peak memory", medium, verified[0][0], some_verified, 1.2, "megabytes")


def _page_times(what: str, against: str, page: Figures, baseline: Figures) -> Ratio:
    ratio = _times(what, against, page, baseline, 2)
    return ratio._replace(
        target=f"{ratio.target}, same queries",
        result=f"{ratio.result}, {page['queries']} / {baseline['queries']} queries",
        met=ratio.met and page["queries"] == baseline["queries"],
    )


def _quarter_ratios(bench: Bench, sizes: Sizes) -> Iterator[Ratio]:
    with bench.database(f"a quarter of {sizes.small:,}", f"quarter-{sizes.small}/records") as run:
        few = run("check_orders", bench.folder / f"quarter-{sizes.small}/orders", "columns")
    pairs = list(_imports(bench, f"quarter-{sizes.medium}/orders", f"quarter-{sizes.medium}/records"))
    what = f"Import a quarter of {sizes.medium:,}, CPQ report"
    yield median_of(_times(what, _BULK_CREATE, *pair, 2.5) for pair in pairs)
    yield _times("Its peak memory", f"{sizes.small:,}", pairs[0][0], few, 1.5, "megabytes")


def _model_ratio(bench: Bench, sizes: Sizes) -> Ratio:
    ideal = CALLS_AT_A_TIME / SECONDS_PER_REPLY
    limits = {"COTERM_MODEL_CONCURRENCY": str(CALLS_AT_A_TIME), "COTERM_MAX_CALLS_PER_DAY": str(2 * sizes.model)}
    with slow_model() as url, bench.database("model", COTERM_BASE_URL=url, COTERM_MODEL="slow", **limits) as run:
        figures = run("check_orders", bench.folder / "model", "model")
    rate = figures["replies"] / figures["seconds"]  # an order that needed no call of its own is not counted
    what = f"`model`, {sizes.model:,} orders, {SECONDS_PER_REPLY * 1000:.0f} ms, {CALLS_AT_A_TIME} at a time"
    share = rate / ideal
    return Ratio(what, f"{ideal:.0f} orders a second", "≥ 90%", f"{share:.0%} ({rate:.1f})", share >= 0.9, share)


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
    "model": lambda bench, sizes: [median_of(_model_ratio(bench, sizes) for _ in range(bench.rounds))],
    "sync": lambda bench, sizes: [_sync_ratio(bench, sizes)],
}


def _times(what: str, against: str, ours: Figures, baseline: Figures, most: float, key: str = "seconds") -> Ratio:
    scale, unit = (1, "MB") if key == "megabytes" else (1000, "ms") if ours[key] < 1 else (1, "s")
    ratio = ours[key] / baseline[key]
    result = f"{ratio:.2f}× ({ours[key] * scale:.1f} / {baseline[key] * scale:.1f} {unit})"
    return Ratio(what, against, f"≤ {most:.3g}×", result, ratio <= most, ratio)


def markdown_table(by_database: Mapping[str, Sequence[Ratio]]) -> str:
    rows = [["what", "against", "target", *by_database], ["---"] * (3 + len(by_database))]
    for ratios in zip(*by_database.values(), strict=True):
        rows.append([*ratios[0][:3], *(each.result + ("" if each.met else " **missed**") for each in ratios)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
