"""Answers for `to`: every pair of dtypes at its edges, and sweeps of the 16-bit floats."""

import base64
import itertools
import math
from collections.abc import Iterator

import torch

from .inputs import DTYPES, Case, bytes_of, noise, summary

POWERS = [7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64]
# The last four give another answer when rounded twice.
INTEGERS = [0, 1, 2, 65504, 65519, 65520, *(2**p + d for p in POWERS for d in (-1, 0, 1))]
INTEGERS += [2**24 + 2**16 + 1, 2**60 + 2**36 + 1, 2**63 + 2**39 + 1, 2**40 + 2**32 + 1]
FRACTIONS = [0.1, 0.5, 0.999, 1.5, 2.5, 127.9, 255.9, 2**-14, 2**-24, 2**-25, 1.5 * 2**-24]
FRACTIONS += [1 + 2**-11 + 2**-40, 1 + 2**-8 + 2**-40, 1e-40, 1e-320, 3.4e38, 1e39, math.inf]
# Below and above each place where float16 or bfloat16 rounds.
LOW_HALVES = [0, 1, 0xFFF, 0x1000, 0x1001, 0x2000, 0x3000, 0x4000, 0x7FFF, 0x8000, 0x8001, 0xFFFF]


def holds(dtype: torch.dtype, value: float) -> bool:
    limits = torch.iinfo(dtype)
    return math.isfinite(value) and limits.min <= math.trunc(value) <= limits.max


def samples(name: str) -> list[float]:
    dtype = DTYPES[name]
    values: list[float] = noise(name, [19]).tolist()
    if dtype.is_floating_point:
        edges = [sign * float(value) for value in INTEGERS + FRACTIONS for sign in (1, -1)]
        return [value for value in values + edges if not math.isnan(value)]
    if dtype == torch.bool:
        return values
    return values + [v for value in INTEGERS for v in (value, -value) if holds(dtype, v)]


def pairs() -> Iterator[Case]:
    for source, target in itertools.product(DTYPES, DTYPES):
        tensor = torch.tensor(samples(source), dtype=DTYPES[source])
        if tensor.is_floating_point() and "int" in target:
            # Out of range, torch's answer is undefined.
            tensor = tensor[torch.tensor([holds(DTYPES[target], v) for v in tensor.tolist()])]
        yield {
            "from": source,
            "to": target,
            "input": base64.b64encode(bytes_of(tensor)).decode(),
            "output": base64.b64encode(bytes_of(tensor.to(DTYPES[target]))).decode(),
        }


def half_sweeps() -> Iterator[Case]:
    """Every bit pattern but NaNs, whose payload torch does not define."""
    bits = torch.arange(1 << 16)
    floats = (bits[:, None] << 16 | torch.tensor(LOW_HALVES)).int().view(torch.float32)
    for name in ("float16", "bfloat16"):
        halves = bits.short().view(DTYPES[name])
        yield {
            "dtype": name,
            "lowHalves": LOW_HALVES,
            "widened": summary(halves[~halves.isnan()].float()),
            "narrowed": summary(floats[~floats.isnan()].to(DTYPES[name])),
        }
