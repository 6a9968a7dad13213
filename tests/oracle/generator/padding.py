"""Answers for pad and F.pad.

torch pads only some ranks and dtypes in modes other than constant, and has no symmetric mode. So
each dimension is padded as a row of positions, and the result is checked against torch's own
F.pad of the real tensor wherever torch takes it.
"""

import itertools
from collections.abc import Iterator
from random import Random

import torch
import torch.nn.functional as F

from .inputs import DTYPES, Case, build, bytes_of, fill_value, noise, strided_layout, summary

MODES = ["constant", "replicate", "reflect", "symmetric", "circular"]
FILL = -1


class Refused(ValueError):
    """The documented rule of the mode forbids these widths."""


def check(mode: str, size: int, before: int, after: int) -> None:
    kept = size + min(before, 0) + min(after, 0)
    widest = max(before, after)
    allowed = {
        "constant": kept >= 0,
        "replicate": size > 0 or before + after == 0,
        "reflect": widest < size,
        "symmetric": widest <= size,
        "circular": widest <= size and (kept > 0 or widest <= 0),
    }[mode]
    if size + before + after < 0 or not (allowed or before == after == 0):
        raise Refused


def positions(mode: str, size: int, before: int, after: int) -> torch.Tensor:
    """For each output element of one dimension, the input position that it reads, or FILL."""
    check(mode, size, before, after)
    row, length = torch.arange(size), size + before + after
    if mode == "constant":
        return F.pad(row, (before, after), value=FILL)
    if length == 0 or before == after == 0:
        return row[:length]
    if mode == "circular":
        kept = F.pad(row, (min(before, 0), min(after, 0)))
        return kept.roll(max(before, 0)).repeat(length)[:length]
    if mode == "symmetric":
        return torch.cat([row.flip(0), row, row.flip(0)]).narrow(0, size - before, length)
    grown = F.pad(row[None], (max(before, 0), max(after, 0)), mode)[0]
    return grown.narrow(0, max(-before, 0), length)


def pairs_of(widths: list[int]) -> list[tuple[int, int]]:
    return list(zip(widths[::2], widths[1::2], strict=True))


def last_first(widths: list[int], rank: int) -> list[int]:
    """pad's widths in F.pad's order."""
    pairs = pairs_of(widths) + [(0, 0)] * (rank - len(widths) // 2)
    return [width for pair in reversed(pairs) for width in pair]


def pad(tensor: torch.Tensor, widths: list[int], mode: str, value: float = 0) -> torch.Tensor:
    if len(widths) > 2 * tensor.ndim:
        raise Refused
    rows = [positions(mode, tensor.shape[dim], *pair) for dim, pair in enumerate(pairs_of(widths))]
    if mode == "constant":
        return F.pad(tensor, last_first(widths, tensor.ndim), value=value)
    result = tensor
    for dim, row in enumerate(rows):
        result = result[(slice(None),) * dim + (row,)]
    confirm_with_torch(tensor, widths, mode, result)
    return result


def confirm_with_torch(
    tensor: torch.Tensor, widths: list[int], mode: str, result: torch.Tensor
) -> None:
    # torch leaves memory unwritten when a circular pad wraps more than a crop has left.
    if mode == "symmetric" or (mode == "circular" and min(widths, default=0) < 0):
        return
    try:
        native = F.pad(tensor[None], last_first(widths, tensor.ndim), mode)[0]
    except RuntimeError:
        return
    assert native.shape == result.shape and bytes_of(native) == bytes_of(result), (mode, widths)


def every_width() -> Iterator[Case]:
    """Each pair of widths on up to five elements: digits are positions, and `v` is the value."""
    for mode, size, before in itertools.product(MODES, range(6), range(-7, 8)):
        by_after: dict[int, str | None] = {}
        for after in range(-7, 8):
            try:
                row = pad(torch.arange(size), [before, after], mode, FILL).tolist()
                by_after[after] = "".join("v" if at == FILL else str(at) for at in row)
            except Refused:
                by_after[after] = None
        yield {"mode": mode, "size": size, "before": before, "byAfter": by_after}


def legal_widths(random: Random, mode: str, sizes: list[int], crop: bool) -> list[int]:
    widths: list[int] = []
    while len(widths) < 2 * len(sizes):
        size = sizes[len(widths) // 2]
        low = -(size // 2 + 1) if crop else 0
        pair = [random.randint(low, 3) if random.random() < 0.8 else 0 for _ in range(2)]
        try:
            if len(positions(mode, size, *pair)) > 0 or size == 0:
                widths += pair
        except Refused:
            continue
    return widths


def tensors() -> Iterator[Case]:
    random = Random(1)
    flavours = ["grow", "crop", "strided", "strided", "empty", "refused"]
    for mode, dtype, rank, flavour in itertools.product(MODES, DTYPES, range(1, 6), flavours):
        shape = [random.randint(1, 9 - rank) for _ in range(rank)]
        if flavour == "empty":
            shape[random.randrange(rank)] = 0
        layout = strided_layout(random, shape) if flavour == "strided" else {"base": shape}
        padded = rank if random.random() < 0.6 else random.randint(1, rank)
        widths = legal_widths(random, mode, shape[:padded], crop=flavour != "grow")
        if flavour == "refused":
            too_wide = mode not in ("constant", "replicate") and random.random() < 0.5
            size = shape[padded - 1]
            widths[-2:] = [0, size + 1] if too_wide else [-size, -1]
        value = fill_value(random, dtype) if mode == "constant" else 0
        case: Case = {"mode": mode, "dtype": dtype, **layout, "widths": widths, "value": value}
        try:
            yield case | {"result": summary(pad(build(dtype, layout), widths, mode, value))}
        except Refused:
            yield case | {"result": None}


def functional() -> Iterator[Case]:
    """F.pad, asked of torch directly, with widths for only the last dimensions."""
    random = Random(2)
    native_modes = ["constant", "replicate", "reflect", "circular"]
    dtypes = ["uint8", "int16", "int64", "float32", "float64"]
    for mode, dtype, padded, extra in itertools.product(native_modes, dtypes, (1, 2, 3), (1, 2)):
        shape = [random.randint(2, 5) for _ in range(padded + extra)]
        pads = legal_widths(random, mode, shape[::-1][:padded], crop=mode != "circular")
        value = fill_value(random, dtype) if mode == "constant" else 0
        result = summary(F.pad(noise(dtype, shape), pads, mode, value))
        yield dict(mode=mode, dtype=dtype, base=shape, pads=pads, value=value, result=result)
