"""Writes the fine-tuned network as ONNX with eight-bit weights."""

import tempfile
import warnings
import zlib
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from evaluations.narratives.training.encoder import Network


def export(network: Network, path: Path) -> None:
    sample = torch.zeros((1, 8), dtype=torch.int64)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        full, small = Path(folder) / "full.onnx", Path(folder) / "small.onnx"
        torch.onnx.export(
            network.eval(),
            (sample, sample.clone()),
            str(full),
            input_names=["ids", "names_item"],
            output_names=["kind", "start", "tags"],
            dynamic_axes={name: {1: "tokens"} for name in ("ids", "names_item", "tags")},
            opset_version=17,
            dynamo=False,
        )
        # Seven bits a weight: with eight, sums saturate on some processors and readings would differ among them.
        quantize_dynamic(
            _without_aliases(onnx.load(full)), small, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True
        )
        onnx.checker.check_model(str(small))
        path.write_bytes(_gzipped(small.read_bytes()) if path.suffix == ".gz" else small.read_bytes())


def _without_aliases(model: onnx.ModelProto) -> onnx.ModelProto:
    """A weight that is used twice is exported under a second name, and would stay unquantised under that one."""
    aliases = {node.output[0]: node for node in model.graph.node if node.op_type == "Identity"}
    for node in model.graph.node:
        node.input[:] = [aliases[name].input[0] if name in aliases else name for name in node.input]
    for node in aliases.values():
        model.graph.node.remove(node)
    return model


def _gzipped(graph: bytes) -> bytes:
    """Weights have no repeats to find, so this strategy packs them tighter than the default."""
    packer = zlib.compressobj(wbits=zlib.MAX_WBITS + 16, strategy=zlib.Z_RLE)
    return packer.compress(graph) + packer.flush()
