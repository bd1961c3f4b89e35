"""Fine-tunes DeBERTa to give, in one pass, the kind, the words that name the day, and the evidence for each."""

import random
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from evaluations.narratives.training.base_model import BASE_MODEL as BASE_MODEL
from evaluations.narratives.training.base_model import BASE_REVISION as BASE_REVISION
from evaluations.narratives.training.base_model import base_vocabulary as base_vocabulary
from evaluations.narratives.training.body import NOT_A_TOKEN, Body
from evaluations.narratives.training.examples import Example
from orders.reading.embedded.beliefs import Span, overlaps
from orders.reading.embedded.labels import Channel, KindClass, StartClass
from orders.reading.embedded.tokens import Tokens, Vocabulary

BATCH_SIZE = 32
LAYER_DECAY = 0.9
HEAD_BOOST = 8
ITEM_DROPOUT = 0.12  # some orders give only a SKU


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = Body()
        width = self.body.width
        self.tags = nn.Linear(width, len(Channel))
        self.kind = nn.Linear(2 * width, len(KindClass))
        self.start = nn.Linear(2 * width, len(StartClass))

    def forward(self, ids: Tensor, names_item: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor]:
        return self.heads(self.body(ids, names_item, mask), mask)

    def heads(self, states: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor, Tensor]:
        tags = self.tags(states)
        if mask is not None:
            tags = tags.masked_fill(~mask[..., None], NOT_A_TOKEN)
        # Each verdict looks at the opening token and at the words tagged as its evidence.
        evidence = tags.softmax(dim=1).transpose(1, 2) @ states
        kind = self.kind(torch.cat([states[:, 0], evidence[:, int(Channel.SHOWS_KIND)]], dim=-1))
        start = self.start(torch.cat([states[:, 0], evidence[:, int(Channel.IS_VAGUE)]], dim=-1))
        return kind, start, tags


def fine_tune(
    network: Network, examples: Sequence[Example], *, epochs: int, rate: float, seed: int, report: Callable[[str], None]
) -> None:
    teach(network, [examples] * epochs, rate=rate, seed=seed, report=report)


def teach(
    network: Network, passes: Sequence[Sequence[Example]], *, rate: float, seed: int, report: Callable[[str], None]
) -> None:
    chance, vocabulary = random.Random(seed), Vocabulary(base_vocabulary())
    torch.manual_seed(seed)
    batches = [batch for examples in passes for batch in _batches(examples, vocabulary, chance)]
    optimiser = torch.optim.AdamW(_rates(network, rate), weight_decay=0.01, fused=True)
    warm_up = max(1, len(batches) // 16)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / warm_up, (len(batches) - step) / (len(batches) - warm_up))
    )
    network.train()
    losses = []
    for step, batch in enumerate(batches, start=1):
        loss = _loss(network, batch)
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % 25 == 0:
            report(f"step {step} of {len(batches)}: loss {sum(losses[-25:]) / 25:.3f}")
    network.eval()


def _rates(network: Network, rate: float) -> list[dict[str, object]]:
    layers = [network.body.norm, *network.body.layers]
    groups = [(layer, rate * LAYER_DECAY**depth) for depth, layer in enumerate(reversed(layers))]
    groups += [(head, rate * HEAD_BOOST) for head in (network.tags, network.kind, network.start)]
    rates: list[dict[str, object]] = [{"params": list(part.parameters()), "lr": lr} for part, lr in groups]
    return [*rates, {"params": [network.body.names_item], "lr": rate}]


def _batches(
    examples: Sequence[Example], vocabulary: Vocabulary, chance: random.Random
) -> list[list[tuple[Example, Tokens]]]:
    """Rows of about one length go together, since padding costs as much as text."""
    pairs = [(each, vocabulary.tokenise(each.text, each.item * (chance.random() > ITEM_DROPOUT))) for each in examples]
    pairs.sort(key=lambda pair: len(pair[1].ids) + 3 * chance.random())
    batches = [pairs[at : at + BATCH_SIZE] for at in range(0, len(pairs), BATCH_SIZE)]
    chance.shuffle(batches)
    return batches


def _loss(network: Network, batch: list[tuple[Example, Tokens]]) -> Tensor:
    def padded(rows: list[list[int]]) -> Tensor:
        return nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)

    def marked(spans: list[tuple[Span, ...] | None]) -> Tensor:
        pairs = zip(spans, batch, strict=True)
        return padded([[overlaps(at, each or ()) for at in tokens.spans] for each, (_, tokens) in pairs]).float()

    examples = [example for example, _ in batch]
    ids = padded([tokens.ids for _, tokens in batch])
    mask = padded([[1] * len(tokens.ids) for _, tokens in batch]).bool()
    with torch.autocast("cpu", torch.bfloat16):
        outputs = network(ids, padded([tokens.names_item for _, tokens in batch]), mask)
    kind, start, tags = (output.float() for output in outputs)
    loss = functional.cross_entropy(kind, torch.tensor([int(each.kind) for each in examples]), label_smoothing=0.02)

    # One choice among the classes and the tokens. Spreading the target over the whole expression lets
    # the reader see when the grammar has understood only a part of it.
    classes = torch.tensor([[each.start is choice for choice in StartClass] for each in examples]).float()
    target = torch.cat([classes, marked([each.start_spans if each.start is None else () for each in examples])], dim=1)
    choices = torch.cat([start, tags[..., int(Channel.NAMES_THE_DAY)]], dim=1)
    loss += functional.cross_entropy(choices, target / target.sum(dim=1, keepdim=True).clamp(min=1))

    vague_spans = [each.start_spans if each.start is StartClass.VAGUE else () for each in examples]
    for channel, spans in (
        (Channel.SHOWS_KIND, [each.kind_spans for each in examples]),
        (Channel.IS_VAGUE, vague_spans),
    ):
        known = mask * torch.tensor([each is not None for each in spans])[:, None]
        errors = functional.binary_cross_entropy_with_logits(tags[..., int(channel)], marked(spans), reduction="none")
        loss += (errors * known).sum() / mask.sum()
    return loss
