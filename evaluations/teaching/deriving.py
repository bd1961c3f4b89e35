"""From exemplars to a recognizer. The same exemplars always give the same one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from evaluations.narratives.rows import UNCLEAR, Row
from evaluations.teaching.exemplars import HOLD, NO_MATCH, Exemplar, Point, digest_of
from evaluations.teaching.splits import training_rows
from orders.reading.dates import Mention, find_mentions
from orders.reading.recognizers.guards import LINKS
from orders.reading.recognizers.recognizer import Cue, Meaning, Recognizer
from orders.reading.recognizers.words import keys_of, occurrences, words_of

Phrase = tuple[str, ...]
_FILLER = LINKS | set(keys_of("a an this that their its it's to and we they has have had be been are with by"))


def derive(exemplars: Sequence[Exemplar]) -> Recognizer:
    """Each exemplar's marked words are a cue. So is what two of them share, unless anything speaks against it."""
    marked: dict[Meaning, set[Phrase]] = defaultdict(set)
    for each in exemplars:
        if (means := meaning_of(each)) and (phrase := marked_phrase(each)):
            marked[means].add(phrase)
    cues = []
    for means, phrases in marked.items():
        shared = {part for one, other in combinations(sorted(phrases), 2) if (part := _longest_shared(one, other))}
        kept = {phrase for phrase in phrases if _suits_exemplars(Cue(phrase, means), exemplars)} | {
            part for part in shared - phrases if _is_safe(Cue(part, means), exemplars)
        }
        cues += [Cue(phrase, means) for phrase in kept if not any(_within(part, phrase) for part in kept - {phrase})]
    name = f"{exemplars[0].shape}@{digest_of(exemplars)[:12]}"
    return Recognizer(name, tuple(sorted(cues, key=lambda cue: (cue.means, cue.phrase))))


def meaning_of(exemplar: Exemplar) -> Meaning | None:
    """None if it teaches nothing: an edge case that must not match, or a day that its text does not give."""
    if exemplar.expected == NO_MATCH:
        return None
    if exemplar.point is Point.KIND:
        return Meaning.HOLD_KIND if exemplar.expected == HOLD else Meaning(exemplar.expected)
    if exemplar.expected == HOLD:
        return Meaning.HOLD_START
    if any(str(mention.day) == exemplar.expected for mention in _mentions(exemplar)):
        return Meaning.AVAILABLE
    return Meaning.AVAILABLE_AT_ORDER if exemplar.expected == str(exemplar.order_date) else None


def marked_phrase(exemplar: Exemplar) -> Phrase:
    """The marked words, less the date that they give and any filler at their ends."""
    first = exemplar.statement.find(exemplar.words)
    last = first + len(exemplar.words)
    dates = _mentions(exemplar) if meaning_of(exemplar) is Meaning.AVAILABLE else []
    runs: list[list[str]] = [[]]
    for word in words_of(exemplar.statement):
        if word.end > first and word.start < last and not any(each.start <= word.start < each.end for each in dates):
            runs[-1].append(word.key)
        elif runs[-1]:
            runs.append([])
    return max((_trimmed(tuple(run)) for run in runs), key=len) if exemplar.words else ()


def _mentions(exemplar: Exemplar) -> list[Mention]:
    return find_mentions(exemplar.statement, exemplar.order_date, exemplar.service_start)


def _trimmed(phrase: Phrase) -> Phrase:
    meant = [at for at, key in enumerate(phrase) if key not in _FILLER]
    return phrase[meant[0] : meant[-1] + 1] if meant else ()


def _parts(phrase: Phrase) -> Iterator[Phrase]:
    for length in range(len(phrase), 0, -1):
        yield from (phrase[at : at + length] for at in range(len(phrase) - length + 1))


def _within(part: Phrase, phrase: Phrase) -> bool:
    return part in _parts(phrase)


def _longest_shared(one: Phrase, other: Phrase) -> Phrase:
    theirs = set(_parts(other))
    return max((_trimmed(part) for part in _parts(one) if part in theirs), key=len, default=())


def _suits_exemplars(cue: Cue, exemplars: Sequence[Exemplar]) -> bool:
    """Whether it leaves alone every exemplar that it would read wrongly."""
    alone = Recognizer("", (cue,))
    for each in exemplars:
        reading = alone.read(each.narrative)
        said = reading.kind if each.point is Point.KIND else reading.start
        # An exemplar that is held by design is safe, since a hold outranks a reading.
        if said.quote and each.expected != HOLD and not each.is_met_by(reading):
            return False
    return True


def _is_safe(cue: Cue, exemplars: Sequence[Exemplar]) -> bool:
    """Nobody marked a shared part as such, so every training row that holds it must bear it out."""
    rows = [row for row in training_rows() if any(occurrences(cue.phrase, words_of(row.narrative.text)))]
    is_ordinary_word = len(cue.phrase) == 1 and (bool(rows) or not cue.phrase[0].isalpha())
    return not is_ordinary_word and _suits_exemplars(cue, exemplars) and all(_bears_out(row, cue) for row in rows)


def _bears_out(row: Row, cue: Cue) -> bool:
    if cue.means is Meaning.HOLD_KIND:
        return row.kind == UNCLEAR
    if cue.means is Meaning.HOLD_START:
        return row.start is None
    reading = Recognizer("", (cue,)).read(row.narrative)
    return reading.kind.value in (None, row.kind) and reading.start.value in (None, row.start)
