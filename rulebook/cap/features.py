"""What a sentence is doing: each clause's mood, the action in it, and the words themselves."""

from collections.abc import Iterator
from itertools import dropwhile, pairwise

from rulebook.cap import lexicon
from rulebook.cap.lexicon import GROUP, VERB_GROUP
from rulebook.cap.words import is_bare, is_past, stem

# Moods in which the writer acts, or calls for action.
ACTING = frozenset({"command", "promise", "did", "should", "will", "may", "done", "advice"})

WORDING_PREFIXES = ("w ", "s ", "b ")  # of the features that use no lexicon or grammar

_BREAKS = lexicon.words(", ; : so but because although though since whereas which while then")
_ENDS_A_REPORT = lexicon.words("; so but")
_OF_THE_DEAL = lexicon.words("BOOK PRICE SERVE PAPER SUM GAP SERVICE TIMING GIFT CLAUSE SIGNER FIGURE TIME")
_STANDS_FOR_THE_DEAL = lexicon.words("it them they their customer client")
_MARKS_A_GAP = lexicon.words("GAP WRONG too over under short off out extra more less above below apart")
_SUBJECTS = lexicon.words("i we it they you the this")


def features(tokens: list[str]) -> set[str]:
    stems = [stem(token) for token in tokens]
    groups = [GROUP.get(each, token) for each, token in zip(stems, tokens, strict=True)]
    found = {f"w {token}" for token in tokens} | {f"s {each}" for each in stems}
    found |= {f"b {first} {second}" for first, second in pairwise(["^", *stems, "$"])}
    found |= {f"g {first} {second}" for first, second in pairwise(["^", *groups, "$"])}
    subject = "deal" if _OF_THE_DEAL & set(groups) else "it" if _STANDS_FOR_THE_DEAL & set(tokens) else "other"
    for mood, verb, clause in clauses(tokens):
        found.update(_clause_features(mood, verb, clause))
        found.add(f"a {subject} {'acting' if mood in ACTING else 'stating'}")
    if places := [at for at, token in enumerate(tokens) if token == "MONEY"]:
        are_gaps = all(_MARKS_A_GAP & set(groups[max(0, at - 5) : at + 3]) for at in places)
        found.add(f"f {'only gaps' if are_gaps else 'not a gap'}")
    return found


def _clause_features(mood: str, verb: str, clause: list[str]) -> Iterator[str]:
    force = "acting" if mood in ACTING else mood
    action = VERB_GROUP.get(stem(verb), "OTHER")
    present = sorted({GROUP[each] for each in map(stem, clause) if each in GROUP})
    yield from (f"m {force}", f"m {mood}", f"v {force} {action}", f"v {mood} {action}", f"v {force} {stem(verb)}")
    if force == "acting" and action != "LOOK":
        yield "m acting on something"
    changes_terms = action == "CHANGE" and {"SERVICE", "TIMING", "SUM", "FIGURE", "PRICE"} & set(present)
    if force == "acting" and (action in ("BOOK", "PRICE", "SERVE") or changes_terms):
        yield "m acting on the deal"
    if force == "acting" and {"LOOK", "REVIEW"} & set(present):
        yield "m acting to find out"
    for at, group in enumerate(present):
        yield from (f"c {force} {group}", f"c {mood} {group}", f"o {force} {action} {group}")
        yield from (f"p {force} {group} {other}" for other in present[at + 1 :])
    for token in clause:
        if token not in lexicon.FUNCTION_WORDS:
            yield f"t {force} {stem(token)}"
    if "MONEY" in clause or "FACTOR" in clause:
        yield "f any"
        anchored = any(group in present for group in ("GAP", "SOURCE", "SELLER", "WRONG"))
        yield f"f {'anchored' if anchored else 'loose'} {force}"


def clauses(tokens: list[str]) -> Iterator[tuple[str, str, list[str]]]:
    """Each clause, after its mood and its main verb."""
    parts = list(_split(tokens))
    # "..., the narrative says" reports all that came before it.
    reported = len(parts) > 1 and parts[-1][0] == "," and _only_attributes(parts[-1][1])
    for opener, clause in parts:
        reported = reported and opener not in _ENDS_A_REPORT and not (clause[0] in _SUBJECTS and opener == "and")
        if _reports(clause) and "as" not in clause[:1] and opener not in ("because", "since", "although"):
            reported = True
        mood, verb = _mood(clause)
        if reported and not lexicon.WE & set(clause[:1]):
            mood = "reported"
        elif tokens[-1] == "?" and tokens[:2] not in (["can", "you"], ["could", "you"], ["why", "not"]):
            mood = "question"
        yield mood, verb, clause


def _split(tokens: list[str]) -> Iterator[tuple[str, list[str]]]:
    opener = ""
    clause: list[str] = []
    for token, following, next_but_one in zip(tokens, [*tokens[1:], ""], [*tokens[2:], "", ""], strict=False):
        takes_object = _is_bare_verb(following) and next_but_one in lexicon.OBJECTS
        starts_anew = following in _SUBJECTS or following in lexicon.OBLIGING or takes_object
        joins_clauses = token == "and" and starts_anew and (len(clause) > 2 or not clause)
        # In "does not approve, book or invoice", the "not" covers every verb.
        in_list = token == "," and _is_bare_verb(following) and next_but_one in (",", "or", "and", "nor")
        if (token in _BREAKS or joins_clauses) and not (in_list and lexicon.NEGATING & set(clause[-12:])):
            if clause:
                yield opener, clause
            opener, clause = token, []
        else:
            clause.append(token)
    if clause:
        yield opener, clause


def _is_bare_verb(word: str) -> bool:
    return stem(word) in VERB_GROUP and is_bare(word)


def _reports(clause: list[str]) -> bool:
    if _is_ruled_on(clause):
        return False
    for at, token in enumerate(clause):
        if token in lexicon.WE or token in lexicon.OBLIGING or token == "will":
            return False
        if stem(token) in lexicon.REPORTING and (at or token in ("according", "whether")):
            if at == len(clause) - 1 and token in ("request", "demand", "wish"):
                return False  # "at their request"
            return "as" not in clause[:at] and not _is_command(clause) and not lexicon.BEING & set(clause[at - 1 : at])
    return False


def _is_ruled_on(clause: list[str]) -> bool:
    """As in "the request is granted", which reports nothing."""
    return len(clause) > 2 and clause[-2] in ("is", "are") and VERB_GROUP.get(stem(clause[-1])) in ("RULE", "BOOK")


def _only_attributes(clause: list[str]) -> bool:
    return len(clause) <= 5 and _reports(clause) or clause[0] in ("says", "per")


def _is_command(clause: list[str]) -> bool:
    first, second, *rest = *clause, "", ""
    if first == "line":
        return second in lexicon.DETERMINERS
    if first == "have":
        return second not in lexicon.WE
    if first in lexicon.FUNCTION_WORDS or not is_bare(first) or second in lexicon.AUXILIARIES or second == "of":
        return False
    if second in lexicon.OBJECTS and second not in ("line", "lines"):
        return True
    if second in lexicon.PARTICLES and stem(first) not in GROUP:
        return True
    if second == "and" and not _is_bare_verb(rest[0]):
        return False
    has_own_verb = bool(lexicon.AUXILIARIES & set(rest[:2]))
    return stem(first) in VERB_GROUP and not has_own_verb and not is_past(second)


def _mood(whole: list[str]) -> tuple[str, str]:
    clause = list(dropwhile(lexicon.LEAD_INS.__contains__, whole)) or whole
    if clause[:2] in (["can", "you"], ["could", "you"], ["why", "not"]):
        return "command", _verb_after(clause, 2)
    if clause[:2] == ["do", "not"]:
        return "prohibition", _verb_after(clause, 2)
    if clause[0] == "lets":
        return "command", _verb_after(clause, 1)
    if _is_command(clause) or (whole[0] == "please" and clause):
        return "command", clause[0]
    at = next((at for at, token in enumerate(clause) if token in lexicon.AUXILIARIES or token in lexicon.WE), None)
    if at is None:
        verb = next((token for token in clause if stem(token) in VERB_GROUP and not is_bare(token)), "")
        if lexicon.NEGATING & set(clause):
            return "negated", verb
        if verb and (clause == [clause[0], verb] or clause[0] == verb):
            return "fragment", verb
        return ("past" if is_past(verb) else "plain"), verb
    verb = _verb_after(clause, at + 1)
    helpers = set(clause[at : clause.index(verb, at)] if verb else clause[at:])
    through_object = clause[: clause.index(verb, at) + 2] if verb else clause
    if lexicon.NEGATING & set(through_object) or clause[0] == "only":
        return "refusal" if "will" in helpers and not helpers & lexicon.WE else "negated", verb
    return _mood_of_helpers(helpers, verb, clause), verb


def _mood_of_helpers(helpers: set[str], verb: str, clause: list[str]) -> str:
    if any(stem(token) in lexicon.ADVISING for token in clause):
        return "advice"
    if helpers & lexicon.OBLIGING or ("to" in helpers and helpers & {"is", "are", "has", "have"}):
        return "hindsight" if {"have", "been"} <= helpers else "should"
    if helpers & lexicon.WE and not helpers & {"was", "were"}:
        return "did" if is_past(verb) else "promise"
    if "will" in helpers or "being" in helpers:
        return "will"
    if helpers & lexicon.ALLOWING:
        return "may"
    if "would" in helpers:
        return "would"
    if helpers & {"was", "were", "had", "did"}:
        return "past"
    if is_past(verb) and helpers & {"been", "now", "hereby"} or "hereby" in clause:
        return "done"
    if verb in ("set", "reset", "cut", "put") and helpers & lexicon.BEING:  # their participles look bare
        return "done" if helpers & {"been", "now"} else "passive"
    return "passive" if is_past(verb) and helpers & lexicon.BEING else "plain"


def _verb_after(clause: list[str], start: int) -> str:
    skipped = lexicon.AUXILIARIES | lexicon.ADVERBS | {"to"}
    return next((token for token in clause[start:] if token not in skipped), "")
