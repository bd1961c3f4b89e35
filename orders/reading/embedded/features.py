"""What the linear model sees: hashed runs of words and letters, and the words around each mention of time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

from orders.reading.dates import Form, Mention
from orders.reading.embedded.beliefs import Span
from orders.reading.embedded.item_words import item_spans

BUCKETS = 1 << 19
ITEM, TIME, NUMBER, ORDINAL = "<item>", "<time>", "<number>", "<ordinal>"

_TOKEN = re.compile(r"\d+(?:st|nd|rd|th)\b|\d+(?:[.,]\d+)*|[^\W\d_]+(?:'[^\W\d_]+)?|\n|[^\w\s]")
_CLAUSE_BREAKS = frozenset({*".,;:!?\n|()", "but", "and", "so", "though", "although", "while", "because"})
_SENTENCE_BREAKS = frozenset(".;!?\n|")
_GROUPS = {
    NUMBER: "two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty "
    "seventy eighty ninety hundred thousand dozen",
    ORDINAL: "second third fourth fifth sixth seventh eighth ninth tenth 2nd 3rd",
    "<not>": "not no never none nothing nobody neither nor without zero isn't aren't wasn't weren't don't doesn't "
    "didn't haven't hasn't hadn't can't cannot couldn't won't dont doesnt didnt havent hasnt isnt cant",
    "<hold>": "have has had hold holds held own owns owned run runs running use uses used using licensed licenced "
    "entitled bought purchased subscribed got pay pays paying deployed installed",
    "<more>": "more extra additional addl further added another supplementary incremental",
    "<raise>": "increase increased increasing raise raised raising uplift bump bumped bumping grow grows growing "
    "lift lifted lifts doubling doubled double scaling expanding rises upped",
    "<present>": "existing current present already currently today",
    "<unit>": "seat seats user users licence licences license licenses lics agents packs blocks devices hosts logins",
    "<unsure>": "maybe perhaps possibly might unsure unclear unknown whether either probably dunno",
    "<opened>": "provisioned activated enabled opened unlocked released delivered available usable live access "
    "switched turned granted active online activation provisioning enablement",
    "<paper>": "po signed countersigned signature invoice invoiced quote payment paid renewal renews approved dated",
    "<event>": "training kickoff workshop rollout migration webinar meeting review audit launch demo onboarding",
    "<plan>": "planned promised scheduled due target slated meant supposed expected originally eta intended",
}
_GROUP_OF = {word: group for group, words in _GROUPS.items() for word in words.split()}


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    group: str  # the word, or the family that it belongs to
    span: Span
    clause: int
    sentence: int


def words_of(text: str, item: str, mentions: Sequence[Mention]) -> list[Word]:
    """Each mention of time is one word, and so is each run of the item's name."""
    named = {start for start, _ in item_spans(text, item)}
    waiting = [mention for mention in reversed(mentions) if mention.text.lower() != "today"]
    words: list[Word] = []
    clause = sentence = reached = 0
    for match in _TOKEN.finditer(text.replace("’", "'")):
        span, word = match.span(), match[0].lower()
        if span[0] < reached:
            continue
        if waiting and span[1] > waiting[-1].start:
            mention = waiting.pop()
            span, word, reached = (mention.start, mention.end), TIME, mention.end
        elif word[0].isdigit() and word != "1st":
            word = ORDINAL if word[-1].isalpha() else NUMBER
        group = ITEM if span[0] in named and word != TIME else _GROUP_OF.get(word, word)
        clause += word in _CLAUSE_BREAKS
        sentence += word in _SENTENCE_BREAKS
        words.append(Word(word, group, span, clause, sentence))
    return words


def hashed(names: Iterable[str]) -> list[int]:
    return [crc32(name.encode(errors="replace")) % BUCKETS for name in names]


@lru_cache(maxsize=20_000)
def _letter_runs(word: str) -> tuple[int, ...]:
    padded = f" {word[:20]} "
    return tuple(hashed(f"c{padded[at : at + size]}" for size in (4, 5) for at in range(len(padded) - size + 1)))


def text_features(words: Sequence[Word]) -> list[list[int]]:
    """For each word, the features that end on it."""
    features = []
    texts, groups, negated_clause = ["^", "^"], ["^", "^", "^"], -1
    for word in words:
        names = [f"w{word.text}", f"w{texts[-1]} {word.text}", f"w{texts[-2]} {texts[-1]} {word.text}"]
        if not word.group == groups[-1] == ITEM:
            names += [f"g{word.group}", f"g{groups[-1]} {word.group}", f"g{groups[-2]} {groups[-1]} {word.group}"]
            names += [f"s{groups[-2]} {word.group}", f"s{groups[-3]} {word.group}"]
            groups.append(word.group)
        if word.clause == negated_clause:
            names += [f"n{word.text}", f"n{word.group}"]
        if word.group == "<not>":
            negated_clause = word.clause
        texts.append(word.text)
        features.append(hashed(names) + list(_letter_runs(word.text) if word.group != ITEM else ()))
    return features


def mention_features(words: Sequence[Word], mentions: Sequence[Mention]) -> list[list[int]]:
    places = [next((at for at, word in enumerate(words) if word.span[1] > each.start), 0) for each in mentions]
    return [
        sorted(set(hashed(_around(words, mention, at, len(mentions) - 1 - index, len(mentions)))))
        for index, (mention, at) in enumerate(zip(mentions, places, strict=True))
    ]


def _around(words: Sequence[Word], mention: Mention, at: int, later: int, count: int) -> Iterator[str]:
    form = f"{mention.form} {bool(mention.doubt)}"
    yield from ("mention", f"form {form}", f"later {min(later, 2)} of {min(count, 3)}", f"later {min(later, 1)} {form}")
    if mention.form is not Form.CALENDAR:
        yield from (f"in {word}" for word in re.findall("[a-z]{3,}", mention.text.lower()))
    here = words[at]
    for side, beside in (("before", words[max(0, at - 14) : at][::-1]), ("after", words[at + 1 : at + 11])):
        nearest = [word.group for word in beside[:3]] + ["$"] * 3
        yield from (f"{side} = {' '.join(nearest[:size])}" for size in (1, 2, 3))
        crossed = False
        for distance, word in enumerate(beside):
            reach = "clause" if word.clause == here.clause else "sentence" if word.sentence == here.sentence else "far"
            reach += " crossed" * crossed
            yield from (f"{side} {reach} {word.text[:6]}", f"{side} {reach} {word.group}")
            if word.sentence == here.sentence and not crossed:
                yield from (f"{reach} {word.text[:5]}", f"{reach} {word.group}")
                if distance:
                    yield f"{side} pair {word.text} {beside[distance - 1].text}"
                    yield f"{side} pair {word.group} {beside[distance - 1].group}"
                if distance < 4:
                    yield from (f"{side} near {word.text[:6]}", f"{side} near {word.group}")
            crossed = crossed or word.text == TIME
