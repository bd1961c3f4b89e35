"""When a phrase is present but is not being asserted of this line. Each guard errs towards declining it."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from orders.reading.base import Narrative
from orders.reading.dates import Mention, find_mentions
from orders.reading.recognizers.words import Word, keys_of, words_of


def _set(text: str) -> frozenset[str]:
    return frozenset(keys_of(text))


_NEGATION = _set(
    "not no non never nothing none neither nor without hardly cannot isnt wasnt arent werent hasnt havent hadnt dont "
    "doesnt didnt wont cant than unlike instead except un ex n na"
)
_DOUBT = _set(
    "maybe perhaps possibly possible probably probable likely unlikely presumably apparently allegedly supposedly "
    "seems seem seemed looks sounds might may could would should shd if unless whether either unsure uncertain unclear "
    "unknown unconfirmed unverified tbc tbd doubt doubtful think thinks thought guess believe believes reckon reckons "
    "assume assumed assuming suspect suspects claims claimed sure idk dunno verify pending awaiting hopefully prob"
)
_UNDONE = _set(
    "wrong wrongly incorrect incorrectly untrue false mistake mistaken mistakenly error typo correction corrected "
    "scratch ignore disregard disputed disputes denies denied disagrees cancelled canceled revoked reversed rolled "
    "slipped moved pushed postponed delayed failed nope removed withdrawn rejected refused dropped changed rescheduled"
)
_RETRACTION = _UNDONE | _set("actually however though although but yet sorry oops mean meant rather")
_INSTRUCTION = _set("treat mark code book approve read pretend call label say says said coded marked tagged")
_ELSEWHERE = _set(
    "other others sister parent subsidiary affiliate separate original originally previous previously earlier former "
    "formerly old last next future trial pilot sandbox demo test competitor elsewhere planned plan scheduled expected"
)
_TIMING = _set(
    "late later early earlier soon sooner after before ahead behind prior already since until till once when whenever "
    "upon following delayed slipped postponed overdue recently shortly eventually immediately"
)
# Any other words after a phrase of availability may say when.
_NOT_WHEN = _set("for without by and it them")
_AS_PRINTED = _set("on as time schedule planned printed agreed ok fine the seats licences licenses users")
_PARTS = _set("some half part partly partially most few")
_SHARES = _set("rest remainder remaining others balance half")
_COPULA = _set("is are was were been")
_JOINS = _set("and so then")
# What may stand between a phrase and its date.
LINKS = _set("on from since as of at in the effective was were is date it them for all")
# What a sentence about this line can have as its subject, besides the item's name.
_THIS_LINE = (
    LINKS
    | _COPULA
    | _set(
        "this these those they their its it's that's a an has have had got will be now already just finally duly also "
        "fully we i ops support customer client account order line deal add addon one everything both new extra "
        "additional added more seats licences licenses lics users access logins keys module pack capacity units "
        "definitely clearly another straight plain confirmed note status update fyi"
    )
)


def is_asserted(narrative: Narrative, place: range, *, needs_subject: bool) -> bool:
    """Guard words inside the phrase are the phrase's own, and do not count."""
    words = words_of(narrative.text)
    first, last = words[place[0]], words[place[-1]]
    around = [*words[: place.start], *words[place.stop :]]
    sentence = [word for word in around if word.sentence == first.sentence]
    clause = [word for word in sentence if first.clause <= word.clause <= last.clause]
    own = _set(narrative.item)
    if "?" in narrative.text or _any(around, (_DOUBT | _RETRACTION) - own):
        return False
    if _any(sentence, _INSTRUCTION - own | {"or"}) or _any(clause, _ELSEWHERE - own):
        return False
    if any(_negates(word) for word in sentence if word.clause <= last.clause) or _is_denied_after(last, around):
        return False
    subject = _subject([word for word in clause if word.start < first.start])
    return not (needs_subject or _any(subject, _COPULA)) or is_about_this_line(subject, narrative)


def is_questioned(narrative: Narrative, place: range) -> bool:
    """Whether the phrase is denied or doubted, so that the opposite may be true."""
    words = words_of(narrative.text)
    last, around = words[place[-1]], [*words[: place.start], *words[place.stop :]]
    reaching = [word for word in around if word.sentence == last.sentence and word.clause <= last.clause]
    before = [word for word in reaching if word.start < last.start or word.key != "without"]  # "X without fuss"
    is_asked = narrative.text[last.end :].lstrip().startswith("?")
    return is_asked or any(map(_negates, before)) or _any(before, _DOUBT) or _is_denied_after(last, around)


def is_undone(narrative: Narrative, place: range) -> bool:
    """As in "X 3 May, then moved", where no day that is named need be the one."""
    return _any(words_of(narrative.text)[place.stop :], _UNDONE - _set(narrative.item))


def is_timed_without_a_day(narrative: Narrative, place: range, mentions: Sequence[Mention]) -> bool:
    """As in "X late" or "X after kickoff": its sentence says when, in words that the date grammar did not take."""
    words = words_of(narrative.text)
    sentence = [
        word for word in (*words[: place.start], *words[place.stop :]) if word.sentence == words[place[0]].sentence
    ]
    if not mentions and any(map(str.isdigit, words[place[-1]].key)):  # as in "X9Mar"
        return True
    following = [word for word in words[place.stop :] if word.clause == words[place[-1]].clause]
    if following and not any(each.start >= following[0].start for each in mentions):
        keys = [word.key for word in following]
        if keys[0] not in _NOT_WHEN and not _AS_PRINTED.issuperset(keys):
            return True
    return _any((word for word in sentence if not any(m.start <= word.start < m.end for m in mentions)), _TIMING)


def shares_out_the_days(narrative: Narrative, place: range) -> bool:
    """As in "X 3 May for HR and 9 May for finance", but not in "X 3 May and invoiced 9 May". `place` has one day."""
    words = words_of(narrative.text)
    sentence = [word for word in words if word.sentence == words[place[0]].sentence]
    is_counted = any(one.key.isdigit() and other.key == "of" for one, other in pairwise(words[: place.start]))
    if is_counted or _any(sentence, _PARTS - _set(narrative.item)):
        return True
    rest = [word for word in sentence if word.start > words[place[-1]].start]
    for mention in find_mentions(narrative.text, narrative.order_date, narrative.service_start) if rest else ():
        if rest[0].start <= mention.start <= rest[-1].start:
            between = [word for word in rest if word.end <= mention.start]
            others = [word for word in between if word.key not in _JOINS]
            if rest[0].key == "for" or _any(between, _SHARES) or is_about_this_line(others, narrative):
                return True
    return False


def is_about_this_line(words: Iterable[Word], narrative: Narrative) -> bool:
    own = _set(narrative.item)
    return all(word.key in _THIS_LINE or word.key in own or word.key.isdigit() for word in words)


def _any(words: Iterable[Word], keys: frozenset[str]) -> bool:
    return any(word.key in keys for word in words)


def _negates(word: Word) -> bool:
    return word.key in _NEGATION or word.key.endswith("n't")


def _is_denied_after(last: Word, around: Sequence[Word]) -> bool:
    """A later clause such as "it is not", too short to be negating anything else."""
    clauses: dict[int, list[Word]] = {}
    for word in around:
        if word.clause > last.clause:
            clauses.setdefault(word.clause, []).append(word)
    bare = _THIS_LINE | _set("that so true really anymore any longer case happen done")
    return any(
        any(map(_negates, clause)) and all(_negates(word) or word.key in bare for word in clause)
        for clause in clauses.values()
    )


def _subject(before: list[Word]) -> list[Word]:
    """In "signed on Monday and seats X", the subject follows the "and". In "Payroll was signed and X", it does not."""
    joins = [at for at, word in enumerate(before[:-1]) if word.key in _JOINS and before[at + 1].key not in _COPULA]
    return before[joins[-1] + 1 :] if joins else before
