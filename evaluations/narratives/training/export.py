"""Writes the fine-tuned network as ONNX with eight-bit weights."""

import tempfile
import warnings
import zlib
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from evaluations.narratives.training.encoder import Network


class _Unpadded(nn.Module):
    """The network's body spelled out for one narrative, which needs no mask and so exports as a small graph."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: Tensor, names_item: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        body = self.network.body
        parts, heads = body.embeddings, body.config.num_attention_heads
        width = body.config.hidden_size
        places = parts.position_embeddings.weight[: ids.shape[1]]
        states = parts.LayerNorm(parts.word_embeddings(ids) + parts.token_type_embeddings(names_item) + places)
        for layer in body.encoder.layer:
            attention = layer.attention.self
            query, key, value = (
                part(states).reshape(1, -1, heads, width // heads).transpose(1, 2)
                for part in (attention.query, attention.key, attention.value)
            )
            shares = (query @ key.transpose(2, 3) * (width // heads) ** -0.5).softmax(dim=-1)
            states = layer.attention.output((shares @ value).transpose(1, 2).reshape(1, -1, width), states)
            states = layer.output(layer.intermediate(states), states)
        return self.network.heads(states, None)


def export(network: Network, path: Path) -> None:
    sample = torch.zeros((1, 8), dtype=torch.int64)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        full, small = Path(folder) / "full.onnx", Path(folder) / "small.onnx"
        torch.onnx.export(
            _Unpadded(network).eval(),
            (sample, sample.clone()),
            str(full),
            input_names=["ids", "names_item"],
            output_names=["kind", "start", "tags"],
            dynamic_axes={name: {1: "tokens"} for name in ("ids", "names_item", "tags")},
            opset_version=17,
            dynamo=False,
        )
        # Seven bits a weight: with eight, sums saturate on some processors and readings would differ among them.
        quantize_dynamic(full, small, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)
        onnx.checker.check_model(str(small))
        path.write_bytes(_gzipped(small.read_bytes()) if path.suffix == ".gz" else small.read_bytes())


def _gzipped(graph: bytes) -> bytes:
    """Weights have no repeats to find, so this strategy packs them tighter than the default."""
    packer = zlib.compressobj(wbits=zlib.MAX_WBITS + 16, strategy=zlib.Z_RLE)
    return packer.compress(graph) + packer.flush()
