"""Rewrites a graph's narrow convolutions, by algebra, into wide ones with a stride.

An engine computes sixteen output channels at a time, so a layer with three wastes most of its
work. Computing several neighbouring columns as further channels fills those lanes. With the
channels last in memory, the result is already the unfolded image, so no data moves.
"""

from functools import reduce

import numpy as np

from dehazelab.inference.engines.runtime import ov

ops = ov.opset15

_OPERATIONS = ov.utils.node_factory.NodeFactory("opset15")
_LANES = 16
_POINTWISE = {"Add", "Subtract", "Multiply", "Relu", "Elu", "Sigmoid"}


def fold_columns(model: ov.Model) -> None:
    """Fold a graph of fixed size in place, if all its convolutions are narrow."""
    convolutions = [op for op in model.get_ordered_ops() if op.get_type_name() == "Convolution"]
    if not convolutions or not all(map(_is_narrow, convolutions)):
        return
    rows: dict[ov.Output, ov.Output] = {}
    for node in model.get_ordered_ops():
        if node.get_type_name() == "Convolution":
            rows[node.output(0)] = _convolution(node)
        elif result := _pointwise(node, rows):
            rows[node.output(0)] = result
    # What only other rewritten nodes read is left unconnected, and so is dropped.
    for original, flat in rows.items():
        batch, channels, height, width = original.shape
        last = ops.reshape(flat, [batch, height, width, channels], special_zero=False)
        original.replace(ops.transpose(last, [0, 3, 1, 2]).output(0))


def _as_rows(image: ov.Output, length: int) -> ov.Output:
    """The image as H×(W·C), which is the same whether it is folded or not."""
    return ops.reshape(ops.transpose(image, [0, 2, 3, 1]), [-1, length], False).output(0)


def _constant(output: ov.Output) -> np.ndarray | None:
    node = output.get_node()
    return node.get_data() if node.get_type_name() == "Constant" else None


def _is_narrow(convolution: ov.Node) -> bool:
    settings = convolution.get_attributes()
    return (
        settings["strides"] == settings["dilations"] == [1, 1]
        and convolution.output(0).partial_shape.is_static
        and convolution.output(0).shape[1] <= _LANES // 2
        and _constant(convolution.input_value(1)) is not None
    )


def _convolution(node: ov.Node) -> ov.Output:
    _, channels, _, width = node.output(0).shape
    fold = max(n for n in range(1, _LANES // channels + 1) if width % n == 0)
    weight, settings = node.input_value(1).get_node().get_data(), node.get_attributes()
    shifted = (np.pad(weight, [(0, 0)] * 3 + [(n, fold - 1 - n)]) for n in range(fold))
    wide, source = np.concatenate([*shifted]), node.input_value(0).get_node()
    # Joining a few channels costs more than convolving them, so each part is convolved apart.
    is_joined = source.get_type_name() == "Concat" and source.get_axis() == 1
    parts = source.input_values() if is_joined else [node.input_value(0)]
    filters = np.split(wide, np.cumsum([part.shape[1] for part in parts])[:-1], axis=1)
    padding = settings["pads_begin"], settings["pads_end"]
    results = (
        ops.convolution(part, own.copy(), [1, fold], *padding, [1, 1]).output(0)
        for part, own in zip(parts, filters, strict=True)
    )
    return reduce(
        lambda a, b: ops.add(a, b).output(0), (_as_rows(x, channels * width) for x in results)
    )


def _pointwise(node: ov.Node, rows: dict[ov.Output, ov.Output]) -> ov.Output | None:
    """The node on whole rows, which fill the lanes too, if it treats every column alike."""
    if node.get_type_name() not in _POINTWISE or node.output(0).partial_shape.is_dynamic:
        return None
    inputs, shape = [], node.output(0).shape
    if len(shape) != 4:
        return None
    for each in node.input_values():
        if each.shape == shape:
            inputs.append(rows.get(each) or _as_rows(each, shape[1] * shape[3]))
        elif (value := _constant(each)) is not None and value.size == 1:
            inputs.append(ops.constant(value.reshape(1, 1)).output(0))
        elif value is not None and value.shape == (1, shape[1], 1, 1):
            inputs.append(ops.constant(np.tile(value.reshape(1, -1), shape[3])).output(0))
        else:
            return None
    return _OPERATIONS.create(node.get_type_name(), inputs, node.get_attributes()).output(0)
