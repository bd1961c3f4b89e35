"""A total that is repeated in words, as in "Amount in words: Six hundred ninety-eight dollars only"."""

import re

_SMALL = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: at for at, word in enumerate(_SMALL.split(), 1)} | {
    word: at * 10 for at, word in enumerate(_TENS.split(), 2)
}
_SCALES = {"thousand": 1_000, "million": 1_000_000}
_WORD = rf"(?:{'|'.join((*_VALUES, *_SCALES))}|hundred)\b"
_SPELLED = re.compile(
    rf"(?i)(?:^|\bin words\b|\bsay\b)\W*(?P<before>(?:usd|eur|gbp|(?:us )?dollars|euros?|pounds) )?"
    rf"(?P<whole>{_WORD}(?:,?[ -](?:and )?{_WORD})*)(?! cents| pence)(?: and \d\d/100)?"
    r"(?P<after> (?:us )?(?:dollars|euros?|pounds))?(?: and [\w/ -]{1,20})?(?P<only> only)?\W*$"
)


def total_in_words(text: str) -> int | None:
    """Its whole units, without the cents."""
    found = _SPELLED.search(text) if len(text) < 250 else None
    if not found or not (found["before"] or found["after"] or found["only"] or "words" in text.lower()):
        return None
    total = group = 0
    for word in re.findall(_WORD, found["whole"].lower()):
        if word in _SCALES:
            total, group = total + group * _SCALES[word], 0
        else:
            group = group * 100 if word == "hundred" else group + _VALUES[word]
    return total + group
