"""The fastest dense forms of a model, in torch and in ONNX Runtime: the baselines for inference.

Each kernel is built once, with batch norm folded in. Both map spikes to the readout's voltage.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor
from torch.nn.functional import conv1d, pad

from spikelens.arrays import FloatArray
from spikelens.inference.classifier import Classifier
from spikelens.inference.event_driven import EventDrivenModule
from spikelens.network import THRESHOLD, Junction, ModuleConfig, run_network
from spikelens.temporal import has_tail, list_windows
from spikelens.training.fast.neurons import integrate_voltages

DenseNetwork = Callable[[FloatArray], FloatArray]  # Both arrays are (steps, batch, neurons).
_OPSET_VERSION, _IR_VERSION = 21, 10


def build_dense_kernel(module: EventDrivenModule) -> FloatArray:
    """Return (outputs, inputs, max_delay + 1), whose last tap is a delay of 0."""
    config, weights = module.config, module.weights
    kernel = np.zeros((config.output_size, config.input_size, config.max_delay + 1), np.float32)
    index = (weights.target, weights.source, config.max_delay - weights.delay)
    np.add.at(kernel, index, module.weight * module.gain[weights.target])
    return kernel


def build_torch_network(model: Classifier) -> DenseNetwork:
    modules = [
        partial(
            _apply_torch_module,
            m.config,
            torch.tensor(build_dense_kernel(m)),
            torch.tensor(m.offset),
        )
        for m in model.modules
    ]

    @torch.inference_mode()
    def run_torch_network(spikes: FloatArray) -> FloatArray:
        stages = run_network(model.metadata.network, modules, torch.from_numpy(spikes))
        return stages[-1].values.numpy()

    return run_torch_network


def _apply_torch_module(
    config: ModuleConfig, kernel: Tensor, offset: Tensor, x: Tensor
) -> tuple[Tensor, Tensor]:
    padded = pad(x.permute(1, 2, 0), (config.max_delay, config.padding))
    current = conv1d(padded, kernel, offset).permute(2, 0, 1).contiguous()
    threshold = THRESHOLD if config.spiking else torch.inf
    hard_reset = config.reset == "hard" or not config.spiking
    voltage = integrate_voltages(current, config.leak, threshold, hard_reset)
    return (voltage >= THRESHOLD).float() if config.spiking else voltage, voltage


def build_onnx_network(model: Classifier, step_count: int) -> DenseNetwork:
    """One graph for clips of `step_count` steps, on as many threads as torch uses."""
    graph = _Graph(step_count)
    first, *others, readout = model.modules
    x = graph.add_module(graph.add_node("Transpose", "spikes", perm=[1, 2, 0]), first)
    for module, junction in zip(others, model.metadata.network.junctions, strict=True):
        output = graph.add_module(x, module)
        if junction.nar:
            output = graph.add_nar(x, output, junction, module.config.padding)
        x = graph.add_reduction(output, junction)
    voltage = graph.add_node("Transpose", graph.add_module(x, readout), perm=[2, 0, 1])

    input_shape: list[int | str] = [step_count, "batch", first.config.input_size]
    inputs = [helper.make_tensor_value_info("spikes", TensorProto.FLOAT, input_shape)]
    outputs = [helper.make_tensor_value_info(voltage, TensorProto.FLOAT, None)]
    onnx_model = helper.make_model(
        helper.make_graph(graph.nodes, model.name, inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET_VERSION)],
        ir_version=_IR_VERSION,
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.log_severity_level = 3  # Errors only.
    session = onnxruntime.InferenceSession(onnx_model.SerializeToString(), options)
    return lambda spikes: session.run(None, {"spikes": spikes})[0]


class _Graph:
    """Values are named, and are (batch, neurons, steps), the layout of ONNX's convolution."""

    def __init__(self, step_count: int) -> None:
        self.step_count = step_count  # Of the latest value.
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add_node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def add_constant(self, value: Any, dtype: type = np.float32) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def add_module(self, x: str, module: EventDrivenModule) -> str:
        config = module.config
        kernel, offset = map(self.add_constant, (build_dense_kernel(module), module.offset))
        current = self.add_node("Conv", x, kernel, offset, pads=[config.max_delay, config.padding])
        self.step_count += config.padding
        if not config.leak:
            return current
        time_first = self.add_node("Transpose", current, perm=[2, 0, 1])
        step_names = [f"{time_first}_{step}" for step in range(self.step_count)]
        self.nodes.append(
            helper.make_node("Split", [time_first], step_names, num_outputs=self.step_count)
        )
        voltage = self.add_node("Concat", *self._add_neurons(step_names, config), axis=0)
        voltage = self.add_node("Transpose", voltage, perm=[1, 2, 0])
        return self._add_spikes(voltage) if config.spiking else voltage

    def add_nar(self, skip: str, output: str, junction: Junction, padding: int) -> str:
        before, after = (0, padding) if junction.pad == "right" else (padding, 0)
        pads = self.add_constant([0, 0, before, 0, 0, after], np.int64)
        return self.add_node("Add", output, self.add_node("Pad", skip, pads))

    def add_reduction(self, x: str, junction: Junction) -> str:
        if junction.reduce == "none":
            return x
        window, hop, tail = junction.window, junction.hop, junction.reduce == "tr"
        pooled = self.add_node("MaxPool", x, kernel_shape=[window], strides=[hop])
        if tail and has_tail(self.step_count, window, hop):
            last_step = self.add_node("Gather", x, self.add_constant([-1], np.int64), axis=2)
            pooled = self.add_node("Concat", pooled, last_step, axis=2)
        self.step_count = len(list_windows(self.step_count, window, hop, tail=tail))
        return pooled

    def _add_neurons(self, currents: Sequence[str], config: ModuleConfig) -> list[str]:
        """The loop is unrolled, which spares ONNX Runtime a subgraph for each step."""
        leak, threshold, zero = map(self.add_constant, (config.leak, THRESHOLD, 0))
        voltages = [currents[0]]
        for current in currents[1:]:
            retained = voltages[-1]
            if config.spiking:
                is_hard = config.reset == "hard"
                after_reset = zero if is_hard else self.add_node("Sub", retained, threshold)
                is_below = self.add_node("Less", retained, threshold)
                retained = self.add_node("Where", is_below, retained, after_reset)
            voltages.append(self.add_node("Add", self.add_node("Mul", retained, leak), current))
        return voltages

    def _add_spikes(self, voltage: str) -> str:
        has_fired = self.add_node("GreaterOrEqual", voltage, self.add_constant(THRESHOLD))
        return self.add_node("Cast", has_fired, to=TensorProto.FLOAT)
