"""DeBERTa's layers, run for short texts. The library's own pass works out 512 distances whatever the text's length."""

import torch
from torch import Tensor, nn
from transformers import AutoModel

from evaluations.narratives.training.base_model import BASE_MODEL, BASE_REVISION, kept_pieces

REACH = 128  # tokens further apart than this count as this far
NOT_A_TOKEN = -1e4


class Body(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        base = AutoModel.from_pretrained(BASE_MODEL, revision=BASE_REVISION)
        self.width, self.heads = base.config.hidden_size, base.config.num_attention_heads
        self.layers, self.norm, self.dropout = base.encoder.layer, base.embeddings.LayerNorm, base.embeddings.dropout
        self.words = nn.Embedding.from_pretrained(base.embeddings.word_embeddings.weight[[*kept_pieces().values()]])
        self.names_item = nn.Parameter(0.01 * torch.randn(self.width))
        middle = base.config.position_buckets
        self.distances = nn.Buffer(base.encoder.get_rel_embedding()[middle - REACH : middle + REACH + 1].detach())

    def forward(self, ids: Tensor, names_item: Tensor, mask: Tensor | None = None) -> Tensor:
        states = self.dropout(self.norm(self.words(ids) + names_item[..., None] * self.names_item))
        length = ids.shape[1]
        places = torch.arange(length)
        needed = torch.arange(1 - length, length).clamp(-REACH, REACH) + REACH
        apart = (places[:, None] - places + length - 1).expand(ids.shape[0], self.heads, length, length)
        for layer in self.layers:
            attended = self._attend(layer.attention.self, states, needed, apart, mask)
            states = layer.attention.output(attended, states)
            states = layer.output(layer.intermediate(states), states)
        return states

    def _attend(self, parts: nn.Module, states: Tensor, needed: Tensor, apart: Tensor, mask: Tensor | None) -> Tensor:
        """Each token weighs another by what it is, and by how far away it is as seen from either."""
        size = self.width // self.heads
        query, key, value = (
            part(states).reshape(states.shape[0], -1, self.heads, size).transpose(1, 2)
            for part in (parts.query_proj, parts.key_proj, parts.value_proj)
        )
        # Exported, the whole table is projected, since the runtime then does it once, as it loads.
        far_query, far_key = (
            (part(self.distances[needed]) if self.training else part(self.distances[None])[0][needed])
            .reshape(-1, self.heads, size)
            .permute(1, 2, 0)
            for part in (parts.query_proj, parts.key_proj)
        )
        scores = query @ key.transpose(2, 3) + (query @ far_key).gather(3, apart)
        scores = (scores + (key @ far_query).gather(3, apart.transpose(2, 3)).transpose(2, 3)) * (3 * size) ** -0.5
        if mask is not None:
            scores = scores.masked_fill(~mask[:, None, None], NOT_A_TOKEN)
        return (scores.softmax(dim=-1) @ value).transpose(1, 2).reshape(states.shape[0], -1, self.width)
