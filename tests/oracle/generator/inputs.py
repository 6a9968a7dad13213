"""Inputs that Python and JavaScript both rebuild from a short recipe; fixtures.js is the twin."""

import hashlib
import math
from collections.abc import Sequence
from random import Random
from typing import Any

import torch

Case = dict[str, Any]

DTYPES: dict[str, torch.dtype] = {
    name: getattr(torch, name)
    for name in (
        "bool uint8 int8 uint16 int16 uint32 int32 uint64 int64 float16 bfloat16 float32 float64"
    ).split()
}

TORCH_ERRORS = (RuntimeError, IndexError, ValueError)


def bytes_of(tensor: torch.Tensor) -> bytes:
    dense = torch.empty(tensor.numel(), dtype=tensor.dtype)
    dense.view(tensor.shape).copy_(tensor)
    return dense.view(torch.uint8).numpy().tobytes() if tensor.numel() else b""


def summary(tensor: torch.Tensor) -> Case:
    """The shape, and a digest in place of the row-major bytes."""
    return {"shape": list(tensor.shape), "sha": hashlib.sha256(bytes_of(tensor)).hexdigest()[:12]}


def noise(dtype: str, shape: Sequence[int], seed: int = 0) -> torch.Tensor:
    """Arbitrary bit patterns, NaN payloads included."""
    size = math.prod(shape) * DTYPES[dtype].itemsize
    if size == 0:
        return torch.empty(tuple(shape), dtype=DTYPES[dtype])
    data = hashlib.shake_128(str(seed).encode()).digest(size)
    raw = torch.frombuffer(bytearray(data), dtype=torch.uint8)
    return (raw & 1 if dtype == "bool" else raw).view(DTYPES[dtype]).view(tuple(shape))


def parse_slice(text: str) -> slice:
    return slice(*(int(part) if part else None for part in text.split(":")))


def build(dtype: str, layout: Case) -> torch.Tensor:
    """Noise of shape `base`, then sliced, permuted and expanded as the layout says."""
    tensor = noise(dtype, layout["base"])
    if "slices" in layout:
        tensor = tensor[tuple(map(parse_slice, layout["slices"]))]
    if "permute" in layout:
        tensor = tensor.permute(layout["permute"])
    if "expand" in layout:
        tensor = tensor.expand(layout["expand"])
    return tensor


def strided_layout(random: Random, shape: list[int]) -> Case:
    """A recipe for `shape` with some mix of offsets, steps, reordering and zero strides."""
    order = list(range(len(shape)))
    if random.random() < 0.5:
        random.shuffle(order)
    stored = [1 if random.random() < 0.12 else size for size in shape]
    base, slices = [], []
    for size in (stored[dim] for dim in order):
        if random.random() < 0.3:
            start, step = random.randint(0, 1), random.randint(1, 2)
            base.append(start + size * step + random.randint(0, 1))
            slices.append(f"{start}:{start + size * step}:{step}")
        else:
            base.append(size)
            slices.append(":")
    layout: Case = {"base": base}
    if set(slices) - {":"}:
        layout["slices"] = slices
    if order != sorted(order):
        layout["permute"] = [order.index(dim) for dim in range(len(shape))]
    if stored != shape:
        layout["expand"] = shape
    return layout


def fill_value(random: Random, dtype: str) -> float:
    """A value that the dtype accepts, often after truncating or rounding it."""
    if dtype == "bool" or dtype.startswith("u"):
        return random.choice([0, 1, 2.75, 127])
    return random.choice([0, 1, 0.1, -2.75, -100])
