"""Trained networks as ONNX files with 16-bit weights."""

import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

REFERENCES = Path(__file__).parents[2] / "tests/data/networks"
_FEWEST_HALVED = 256  # smaller arrays, such as biases, keep their precision


class Unbatched(nn.Module):
    """A network for a batch, as one for a single input."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, values: Tensor) -> Tensor:
        return self.network(values[None]).squeeze(0)


@torch.no_grad()
def export(network: nn.Module, path: Path, shape: tuple[int, int, int], scale: float) -> None:
    """Write a network whose [row, column, channel] input may have any size.

    The tests get what PyTorch makes of seeded noise of this shape, from 0 to `scale`.
    """
    example = torch.tensor(scale * np.random.default_rng(0).random(shape, np.float32))
    np.save(REFERENCES / f"{path.stem}.npy", network.eval()(example).numpy())
    written = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(), (example,), written, dynamo=False, opset_version=17,
            input_names=["input"], output_names=["maps"],
            dynamic_axes={"input": {0: "rows", 1: "columns"}},
        )  # fmt: skip
    model = onnx.load_from_string(written.getvalue())
    model.graph.output[0].type.tensor_type.shape.CopyFrom(
        helper.make_tensor_type_proto(TensorProto.FLOAT, [None] * 3).tensor_type.shape
    )
    for weights in model.graph.initializer:
        values, name = numpy_helper.to_array(weights), weights.name
        if values.dtype == np.float32 and values.size >= _FEWEST_HALVED:
            weights.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            cast = helper.make_node("Cast", [weights.name], [name], to=TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    onnx.checker.check_model(model)
    path.write_bytes(model.SerializeToString())
