"""A ReLU and the dense layer after it, for a layer so wide that its gradients are half of a training step.

The ReLU stops about half of the inputs, and those add nothing to either gradient. Two matrix products would
multiply them all the same. On a processor, one kernel passes over them and finds both gradients at once.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor


def relu_dense(maps: Tensor, weights: Tensor) -> Tensor:
    """`relu(maps)` (n, pixels, channels) times `weights` (pixels, channels, features), summed to (n, features).

    The ReLU is applied in place, so `maps` must not be used afterwards.
    """
    compiled = maps.is_cpu and not torch.is_autocast_enabled("cpu")
    return _ReluDense.apply(maps, weights) if compiled else _product(maps, weights)


def _product(maps: Tensor, weights: Tensor) -> Tensor:
    return torch.bmm(maps.relu_().transpose(0, 1), weights).sum(0)


class _ReluDense(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, maps: Tensor, weights: Tensor) -> Tensor:
        maps = maps.detach()
        context.save_for_backward(maps, weights)
        return _product(maps, weights)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, ...]:
        gradients = tuple(each.new_empty(each.shape) for each in context.saved_tensors)
        arrays = [each.detach().contiguous().numpy() for each in (*context.saved_tensors, slopes, *gradients)]
        # No sum crosses pixels, so the number of threads changes no result.
        threads = torch.get_num_threads()
        shares = np.array_split(np.arange(len(arrays[1])), 8 * threads)
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(lambda pixels: _gradients(pixels, *arrays), shares))
        return gradients


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _gradients(
    pixels: np.ndarray,
    maps: np.ndarray,
    weights: np.ndarray,
    slopes: np.ndarray,
    for_maps: np.ndarray,
    for_weights: np.ndarray,
) -> None:
    """Fill in the gradients at some pixels. `slopes` (n, features) is the gradient of the layer's output."""
    shapes, (channels, features) = len(maps), weights.shape[1:]
    live, value = np.zeros(shapes + 3, np.uint64), np.zeros(shapes + 3, maps.dtype)
    for pixel in pixels:
        rows, out, inputs = weights[pixel], for_weights[pixel], np.ascontiguousarray(maps[:, pixel].T)
        dots = np.zeros_like(inputs)
        for channel in range(channels):
            count = 0
            for n in range(shapes):  # list the shapes that pass the ReLU, with no branch to mispredict
                live[np.uint64(count)], value[np.uint64(count)] = n, inputs[channel, n]
                count += inputs[channel, n] > 0
            for k in range(count, count + 3):  # a short last group takes the first shape again, at no weight
                live[k], value[k] = live[0], 0
            for j in range(features):
                out[channel, j] = 0
            for k in range(0, count, 4):  # four shapes share each load and store
                a, b, c, d = live[k], live[k + 1], live[k + 2], live[k + 3]
                p, q, r, s = value[k], value[k + 1], value[k + 2], value[k + 3]
                t = u = v = w = maps.dtype.type(0)
                for j in range(features):
                    e, f, g, h, weight = slopes[a, j], slopes[b, j], slopes[c, j], slopes[d, j], rows[channel, j]
                    out[channel, j] += p * e + q * f + r * g + s * h
                    t, u, v, w = t + weight * e, u + weight * f, v + weight * g, w + weight * h
                dots[channel, a], dots[channel, b], dots[channel, c], dots[channel, d] = t, u, v, w
        for n in range(shapes):
            for channel in range(channels):
                for_maps[n, pixel, channel] = dots[channel, n]
