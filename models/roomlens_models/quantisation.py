"""int8 for a convolutional network, calibrated on drawn scenes.

Drawn scenes make the result depend on the weights alone, so vectors of one catalogue stay comparable with another's.
"""

import logging
from collections.abc import Iterable

import nncf
import numpy as np
import openvino as ov
import scipy.linalg
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from openvino import opset13
from PIL import Image, ImageDraw
from threadpoolctl import threadpool_limits

Array = NDArray[np.float32]

_SCENES = 32
_PATCHES_PER_SCENE = 128
_LEVELS = 127


def quantise(network: ov.Model) -> ov.Model:
    _, height, width, _ = network.input().partial_shape
    random = np.random.default_rng(0)
    scenes = [_dead_leaves(random, height.get_length(), width.get_length())[None] for _ in range(_SCENES)]
    operations = [op for op in network.get_ordered_ops() if op.get_type_name() not in ("Constant", "Result")]
    first, *convolutions = (op for op in operations if op.get_type_name() == "Convolution")
    with threadpool_limits(1):  # the products are small, and threads that wait for each other cost far more
        _round_kernels(network, convolutions, scenes, random)

    # The first convolution and the pooling head cost little, and lose the most in int8.
    last_relu = max(index for index, op in enumerate(operations) if op.get_type_name() == "Relu")
    left_in_float = [op.get_friendly_name() for op in (first, *operations[last_relu + 1 :])]
    nncf.set_log_level(logging.ERROR)
    return nncf.quantize(
        network,
        nncf.Dataset(scenes),
        subset_size=_SCENES,
        ignored_scope=nncf.Scope(names=left_in_float, validate=False),
        # Either of these would move the kernels off the levels that were chosen for them.
        advanced_parameters=nncf.AdvancedQuantizationParameters(
            overflow_fix=nncf.OverflowFix.DISABLE, disable_bias_correction=True
        ),
    )


def round_with_feedback(kernel: Array, inputs: Array) -> Array:
    """Round each filter to int8 levels so that its output on `inputs` changes least (the GPTQ method).

    Each weight is nudged to make up for the errors of those already rounded, as far as their inputs go together.
    Rounding to the nearest level is what costs CLIP's ResNet50 most of its accuracy.
    """
    step = np.abs(kernel).max(axis=1) / _LEVELS + 1e-12
    exact = np.ascontiguousarray(kernel.T / step)
    sets_the_step = np.abs(exact) > _LEVELS - 0.01
    moments = inputs.T @ inputs
    moments[np.diag_indices_from(moments)] += 0.03 * moments.diagonal().mean() + 1e-6
    upper = scipy.linalg.cholesky(moments[::-1, ::-1], lower=True)[::-1, ::-1]
    feedback = np.ascontiguousarray((upper / upper.diagonal()).T)

    error = np.zeros_like(exact)
    for start in range(0, len(exact), 128):  # in blocks, so that most of the work is one matrix product
        block = slice(start, start + 128)
        for row, earlier in enumerate(feedback[block, :start] @ error[:start], start):
            nudge = np.where(sets_the_step[row], 0, earlier + feedback[row, start:row] @ error[start:row])
            error[row] = exact[row] - (exact[row] + nudge).round().clip(-_LEVELS, _LEVELS)
    return np.asarray(((exact - error) * step).T, np.float32)


def _round_kernels(
    network: ov.Model, convolutions: list[ov.Node], scenes: list[Array], random: np.random.Generator
) -> None:
    probe = ov.Model([opset13.convert(op.input_value(0), "f32") for op in convolutions], network.get_parameters())
    feature_maps = ov.compile_model(probe, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    by_convolution = zip(*(feature_maps(scene).values() for scene in scenes), strict=True)
    for op, seen in zip(convolutions, by_convolution, strict=True):
        kernel = op.input_value(1).get_node().get_data()
        rounded = round_with_feedback(kernel.reshape(len(kernel), -1), _patches(seen, kernel.shape[-1], random))
        op.input(1).replace_source_output(opset13.constant(rounded.reshape(kernel.shape)).output(0))


def _patches(feature_maps: Iterable[Array], size: int, random: np.random.Generator) -> Array:
    """A sample of what a `size` by `size` kernel sees, one flat row for each place."""
    patches = []
    for (channels,) in feature_maps:
        padded = np.pad(channels, ((0, 0), (size // 2,) * 2, (size // 2,) * 2))
        windows = np.moveaxis(sliding_window_view(padded, (size, size), axis=(1, 2)), 0, 2)  # type: ignore[call-overload]
        places = random.permutation(channels[0].size)[:_PATCHES_PER_SCENE]
        patches.append(windows[np.unravel_index(places, channels[0].shape)].reshape(len(places), -1))
    return np.concatenate(patches)


def _dead_leaves(random: np.random.Generator, height: int, width: int) -> Array:
    """Overlapping shapes of power-law sizes, which have the edges and flat areas of a photograph."""
    canvas = Image.new("RGB", (2 * width, 2 * height))
    palette = random.uniform(0, 255, (8, 1)) + random.normal(0, random.uniform(10, 50), (8, 3))
    draw = ImageDraw.Draw(canvas)
    for size in np.sort(3 * (1 + random.pareto(0.7, 400)))[::-1].clip(0, 450):
        centre, stretch = random.uniform(0, canvas.size), np.exp(random.normal(0, 0.8))
        reach = size * np.array([stretch, 1 / stretch])
        colour = tuple((random.choice(palette) + random.normal(0, 15)).clip(0, 255).astype(int))
        shape = draw.rectangle if random.random() < 0.7 else draw.ellipse
        shape([*(centre - reach), *(centre + reach)], fill=colour)
    grainy = np.asarray(canvas.resize((width, height))) + random.normal(0, 3, (height, width, 3))
    return np.asarray(grainy.clip(0, 255), np.float32)
