"""An order as prompts. What does not fit the context is split by line or refused, and never cut."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from orders.models.codec import STORED_RECORD
from orders.reading.base import OrderToRead, narrative_of
from orders.reading.model import instructions
from orders.reading.model.config import ModelConfig
from orders.reading.model.prompt import Part, Prompt, Slot, compile_prompt, data_part, estimate_tokens
from orders.reading.model.schemas import ReadingsReply, WholeOrderReply, schema_of

READINGS_PROMPT = compile_prompt(instructions.READINGS, schema_of(ReadingsReply))
WHOLE_ORDER_PROMPT = compile_prompt(instructions.WHOLE_ORDER, schema_of(WholeOrderReply))
# Room that one line's answer takes in a reply.
READING_TOKENS = 64
ANSWER_TOKENS = 200


@dataclass(frozen=True, slots=True)
class Question:
    prompt: Prompt
    labels: dict[int, int]  # for each line asked about, by its position in the order: the number that the model sees


def readings_questions(subject: OrderToRead, positions: Sequence[int], config: ModelConfig) -> list[Question]:
    """One question, unless the lines need more. A line too long to be asked about even alone is in none."""
    lines = subject.order.lines
    numbered_once = len({line.number for line in lines}) == len(lines)
    labels = {position: lines[position].number if numbered_once else position + 1 for position in positions}
    head = (*READINGS_PROMPT.parts, Part("order-date", Slot.ORDER, f"Order date: {subject.order.order_date}"))
    room = config.context_tokens - config.output_tokens - compile_prompt(head, READINGS_PROMPT.schema).estimated_tokens
    most_lines = max(1, config.output_tokens // READING_TOKENS)
    groups: list[dict[int, Part]] = []
    left = 0
    for position, label in labels.items():
        narrative, start = narrative_of(lines[position], subject), lines[position].service_start  # None if undated
        data = {"line": label, "item": narrative.item, "start": start, "narrative": narrative.text}
        part = data_part(f"line-{label}", Slot.LINE, "line", data)
        size = estimate_tokens(part.text) + 1
        if size > room:
            continue
        if size > left or len(groups[-1]) == most_lines:
            groups.append({})
            left = room
        groups[-1][position] = part
        left -= size
    return [
        Question(
            compile_prompt([*head, *group.values()], READINGS_PROMPT.schema, len(group)),
            {at: labels[at] for at in group},
        )
        for group in groups
    ]


def whole_order_questions(subject: OrderToRead, config: ModelConfig) -> list[Question]:
    """One question, or none if the form is too long: a form cannot be split."""
    lines = subject.order.lines
    form = subject.source_text or "\n".join(line.citation for line in lines)
    parts = [*WHOLE_ORDER_PROMPT.parts, data_part("form", Slot.ORDER, "form", form)]
    stored, printed = subject.stored, subject.order.printed
    if printed.term and printed.schedule and printed.convention:  # the form has them, so they are not sent twice
        stored = replace(stored, subscription=None, terms=(), schedule=None)
    if record := STORED_RECORD.dump(stored):
        parts.append(data_part("record", Slot.ORDER, "record", json.loads(record)))
    prompt = compile_prompt(parts, WHOLE_ORDER_PROMPT.schema, len(lines))
    if prompt.estimated_tokens + config.output_tokens > config.context_tokens:
        return []
    return [Question(prompt, {position: line.number for position, line in enumerate(lines)})]
