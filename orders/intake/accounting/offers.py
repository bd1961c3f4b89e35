"""Whether an option is still on offer, or has been taken."""

import re

_OPTIONAL = re.compile(r"(?i)\boptional ")
_STILL_OFFERED = re.compile(
    r"(?i)\b(?:not|no|never|if|unless|when|once|may|can|could|be|available|declined|offer\w*|request|later|ask)\b|n['’]t|"
    r"[☐□]|\[ *\]"
)
_TAKEN = r"\b(?:selected|accepted|chosen?|took|taken|purchase[sd]|ordered|bought|added|elected|confirmed)\b"
_ONLY_LISTED = re.compile(  # as in "Optional onboarding: $900" and "Onboarding is optional"
    rf"(?i)(?!.*{_TAKEN})"
    r"(?:(?:.*[:(,.]|\W*(?:an?|the|our))?\W*optional |.*\b(?:is|are|remains?)(?: an?| \w+ly)? optional )"
)
_TICK = r"(?:[☒☑✓✔]|[\[(]x[\])])"
_TICKED = re.compile(
    rf"(?i){_TICK}(?! ?(?:no|not|declined?)\b)|(?<![☐□\]] )\byes ?{_TICK}|(?:^|[\t:?–—-]|  ) ?(?:yes|y)(?:$|[.,])"
)
_NOT_TAKEN = re.compile(
    r"(?i)(?!.*\b(?:selected|ordered|accepted|included|taken|added|chosen|yes|x)\b)"
    r"(?:(?:[a-z ]{3,30}: )?(?:[☐□]|\[ \])|optional) [a-z ,:()-]{3,60}[$€£][\d,.]+(?: per \w+)?\)?\.?"
)


def is_a_bare_offer(row: str) -> bool:
    """One offer and nothing else, with a box that is not ticked or called optional."""
    return bool(_NOT_TAKEN.fullmatch(row))


def without_spent_option(sentence: str) -> str:
    """The word "optional" excuses only what is still on offer."""
    if "ptional" not in sentence:
        return sentence
    is_on_offer = (_STILL_OFFERED.search(sentence) or _ONLY_LISTED.match(sentence)) and not is_ticked(sentence)
    return sentence if is_on_offer else _OPTIONAL.sub("", sentence)


def is_said_to_be_taken(option: str) -> bool:
    return bool(re.search(rf"(?i)\b(?:customer|client|they)(?: ha[sve]+)? {_TAKEN}", option)) and not (
        _STILL_OFFERED.search(option)
    )


def is_ticked(text: str) -> bool:
    """Whether a box in it is ticked, or it is answered Yes."""
    return bool(_TICKED.search(text))
