"""A reply as a reviewer may see it: a model's own sentence that trips the cap (C-10) is withheld."""

import json
import re
from typing import Any, NamedTuple

from orders.models import ModelCall
from orders.reading.model.replies import find_answer
from orders.reading.model.schemas import FINDING_WORDS, REPLIES, schema_of
from rulebook.cap import classify_sentence

WITHHELD = "[withheld under the cap]"
LONGEST_SHOWN = 20_000
_QUOTING_FIELDS = ("kind_quote", "availability_quote", "citation")
_AMOUNT = re.compile(r"[-+]?[\d,.]+")
# A sentence's end, a line's end, or the edge of a value in JSON that did not parse.
_BREAK = re.compile(r'((?<=[.!?])\s+|\n+|"?\s*[,{\[]+\s*"\w+"\s*:\s*"?)')


class Screened(NamedTuple):
    text: str
    withheld: int


def messages_of(call: ModelCall) -> tuple[str, str]:
    """The system and user messages that were sent, for either provider."""
    body = json.loads(call.request)
    system = body["system"][0]["text"] if "system" in body else body["messages"][0]["content"]
    return system, body["messages"][-1]["content"]


def screened_reply(call: ModelCall) -> Screened:
    """Of an answer, only the fields that were asked for. Any other reply is screened as prose."""
    if call.outcome not in ModelCall.BOUGHT:
        return Screened(call.reply, 0)  # the provider's words, not a model's
    screen = _Screen(sent=messages_of(call)[1])
    if answer := find_answer(call.reply):
        shown = screen.value(answer, [schema_of(reply) for reply in REPLIES])
        return Screened(json.dumps(shown, indent=2, ensure_ascii=False), screen.withheld)
    return Screened(screen.prose(call.reply), screen.withheld)


class _Screen:
    def __init__(self, sent: str) -> None:
        self.sent, self.withheld = "".join(sent.split()), 0

    def value(self, given: Any, schemas: list[dict[str, Any]], name: str = "") -> Any:
        if isinstance(given, dict):
            asked = {
                key: [each["properties"][key] for each in schemas if key in each.get("properties", ())] for key in given
            }
            return {key: self.value(given[key], inner, key) for key, inner in asked.items() if inner}
        if isinstance(given, list):
            items = [each["items"] for each in schemas if "items" in each]
            return [self.value(item, items) for item in given if items]
        if not isinstance(given, str) or any(given in each.get("enum", ()) for each in schemas):
            return given
        if name.startswith("amount_at_issue") and _AMOUNT.fullmatch(given):
            return given
        as_sent = "".join(json.dumps(given, ensure_ascii=False)[1:-1].split())
        return given if name in _QUOTING_FIELDS and as_sent in self.sent else self.prose(given)

    def prose(self, text: str) -> str:
        pieces = _BREAK.split(text[:LONGEST_SHOWN])
        for at in range(0, len(pieces), 2):
            if pieces[at].strip('"}] ') not in FINDING_WORDS and classify_sentence(pieces[at]) != "none":
                self.withheld += any(map(str.isalpha, pieces[at]))  # a bare figure is hidden, but is no sentence
                pieces[at] = WITHHELD
        return "".join(pieces) + (" [the rest is not shown]" if len(text) > LONGEST_SHOWN else "")
