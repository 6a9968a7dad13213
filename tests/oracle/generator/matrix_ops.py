"""The rows of the test matrix. A new op joins it with one entry here.

An entry is the JavaScript call, written as data, and the same call in torch. The torch call runs on
a tensor that holds each batch element's number, so its result says where every row must go. It also
runs on a TensorDict, for the dimension names, unless the entry states them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import torch

from .padding import FILL, MODES, pad

# A torch.Tensor or a TensorDict: the entries use what the two have in common.
Batch = Any
Names = Sequence[str | None]

NAMES = ["x", "y", "z"]
VALUE = 7
ALL = (0, 1, 2)

# In `args`: the receiver (which makes the call a function's), and a second batch of its kind.
SELF = {"is": "self"}
OTHER = {"is": "other"}


@dataclass(frozen=True)
class Op:
    # "reshape" is a view whenever torch gives one; "write" changes the receiver's own storage.
    kind: Literal["view", "reshape", "copy", "write"]
    method: str
    # A callable argument is given the batch shape. Tensors are passed as tensors.
    args: list[Any]
    answer: Callable[[Batch], Batch]
    options: dict[str, Any] = field(default_factory=dict)
    names: Names | None = None
    # Dimensions whose slices do not stay whole, which matters to a lazy stack on one of them.
    mixes: Sequence[int] = ()
    # The error code, when every input is refused.
    refused: str | None = None
    # For each result row, the input row whose keys and shapes it takes if it is filled.
    shaped_like: Callable[[Batch], Batch] | None = None


def other(x: Batch) -> Batch:
    return x + x.numel()


def pattern(shape: Sequence[int], modulus: int) -> torch.Tensor:
    """Irregular whole numbers below `modulus`."""
    count = torch.arange(torch.Size(shape).numel())
    return ((count * count // 3 + count) % modulus).view(tuple(shape))


def mask(shape: Sequence[int], rank: int = 3) -> torch.Tensor:
    return pattern(shape[:rank], 2) == 0


def leading(x: Batch, rank: int) -> torch.Tensor:
    """The mask over the first dimensions, lined up with them."""
    return mask(x.shape, rank)[(..., *[None] * (3 - rank))]


def padding(widths: list[int], mode: str, refused: str | None = None) -> Op:
    def nearest(x: Batch) -> Batch:
        return pad(x, widths, "replicate") if x.numel() else pad(x, widths, "constant")

    options = {"value": VALUE} if mode == "constant" else {"mode": mode}
    return Op(
        "copy",
        "pad",
        [widths],
        lambda x: pad(x, widths, mode, FILL),
        options,
        NAMES,
        refused=refused,
        shaped_like=nearest,
    )


def gather(dim: int, index: Callable[[Sequence[int]], torch.Tensor], **extra: Any) -> Op:
    return Op(
        "copy",
        "gather",
        [dim, index],
        lambda x: x.gather(dim, index(x.shape)),
        names=NAMES,
        mixes=[dim % 3],
        **extra,
    )


def select(dim: int, index: Any, **extra: Any) -> Op:
    return Op(
        "copy",
        "indexSelect",
        [dim, index],
        lambda x: x.index_select(dim, torch.as_tensor(index, dtype=torch.long)),
        names=NAMES,
        **extra,
    )


def where(rank: int, source: Any) -> Op:
    return Op(
        "copy",
        "where",
        [lambda shape: mask(shape, rank), source],
        lambda x: x.where(leading(x, rank), other(x) if source is OTHER else FILL),
        names=NAMES,
    )


def set_at(indices: list[Any], key: Any, source: Any, **extra: Any) -> Op:
    def answer(x: Batch) -> Batch:
        x[key] = other(x)[key] if source is OTHER else FILL
        return x

    value = OTHER | {"at": indices} if source is OTHER else source
    return Op("write", "setAt_", [indices, value], answer, names=NAMES, **extra)


T = torch.tensor
S = slice

OPS: list[Op] = [
    *(
        padding(widths, mode)
        for mode in MODES
        for widths in (
            [2, 1],
            [0, 0, 1, 1],
            [0, 0, 0, 0, 3, 2],
            [1, 2, 1, 0, 2, 1],
            [-1, 0, 0, -1, -1, -1],
            [-2, 2, 0, 0, 3, -2],
            [0, -1, 1, 1],
        )
    ),
    padding([], "constant"),
    padding([1, 1, 0, 0, -5, 0], "constant", "SHAPE"),
    padding([1, 1, 0, 0, 4, 0], "reflect", "SHAPE"),
    padding([-3, 1], "circular", "SHAPE"),
    padding([0, 0, 0, 0, 0, 0, 1, 1], "constant", "SHAPE"),
    Op("view", "view", [[3, -1]], lambda x: x.view(3, -1)),
    Op("view", "view", [[-1, 4]], lambda x: x.view(-1, 4)),
    Op("view", "view", [lambda s: [*s[:2], 2, 2]], lambda x: x.view(*x.shape[:2], 2, 2)),
    Op("view", "view", [[5, 5]], lambda x: x.view(5, 5), refused="SHAPE"),
    Op("view", "viewAs", [lambda s: torch.zeros(3, s[1] * 4)], lambda x: x.view(3, x.shape[1] * 4)),
    Op("view", "permute", [[2, 0, 1]], lambda x: x.permute(2, 0, 1)),
    Op("view", "permute", [[-2, -1, 0]], lambda x: x.permute(-2, -1, 0)),
    Op("view", "permute", [[0, 1, 3]], lambda x: x.permute(0, 1, 3), refused="INDEX"),
    Op("view", "transpose", [0, -1], lambda x: x.transpose(0, -1)),
    Op("view", "transpose", [1, 0], lambda x: x.transpose(1, 0)),
    Op("view", "transpose", [0, 3], lambda x: x.transpose(0, 3), refused="INDEX"),
    Op("view", "squeeze", [1], lambda x: x.squeeze(1)),
    Op("view", "squeeze", [], lambda x: x.squeeze()),
    Op("view", "unsqueeze", [0], lambda x: x.unsqueeze(0)),
    Op("view", "unsqueeze", [2], lambda x: x.unsqueeze(2)),
    Op("view", "unsqueeze", [-1], lambda x: x.unsqueeze(-1)),
    Op("view", "unsqueeze", [4], lambda x: x.unsqueeze(4), refused="INDEX"),
    Op("view", "expand", [[2, 3, 2, 4]], lambda x: x.expand(2, 3, 2, 4)),
    Op("view", "expand", [[-1, 2, -1]], lambda x: x.expand(-1, 2, -1), names=NAMES),
    Op("view", "expand", [[6, 2, 4]], lambda x: x.expand(6, 2, 4), refused="SHAPE"),
    Op("view", "narrow", [0, 1, 2], lambda x: x.narrow(0, 1, 2), names=NAMES),
    Op("view", "narrow", [-1, -3, 2], lambda x: x.narrow(-1, -3, 2), names=NAMES),
    Op("view", "narrow", [1, 0, 0], lambda x: x.narrow(1, 0, 0), names=NAMES),
    Op("view", "narrow", [0, 2, 2], lambda x: x.narrow(0, 2, 2), refused="INDEX"),
    Op("view", "index", [1], lambda x: x[1]),
    Op("view", "index", [":", -1], lambda x: x[:, -1]),
    Op("view", "index", ["...", 2], lambda x: x[..., 2]),
    Op("view", "index", [2, 0, 3], lambda x: x[2, 0, 3]),
    Op("view", "index", ["::2", None, "...", "1:-1:2"], lambda x: x[::2, None, ..., 1:-1:2]),
    Op("view", "index", ["1:99", ":", "-3:"], lambda x: x[1:99, :, -3:]),
    Op("view", "index", [3], lambda x: x[3], refused="INDEX"),
    Op("view", "index", [0, 0, 0, 0], lambda x: x[0, 0, 0, 0], refused="INDEX"),
    Op("view", "unbind", [0], lambda x: x.unbind(0)),
    Op("view", "unbind", [-1], lambda x: x.unbind(-1)),
    Op("view", "split", [2, 0], lambda x: x.split(2, 0)),
    Op("view", "split", [1, 1], lambda x: x.split(1, 1), names=NAMES),
    Op("view", "split", [[1, 3], 2], lambda x: x.split([1, 3], 2)),
    Op("view", "split", [[1, 1], 2], lambda x: x.split([1, 1], 2), refused="SHAPE"),
    Op("view", "chunk", [3, 2], lambda x: x.chunk(3, 2)),
    Op("view", "chunk", [3, 1], lambda x: x.chunk(3, 1), names=NAMES),
    Op("reshape", "reshape", [[-1]], lambda x: x.reshape(-1)),
    Op("reshape", "reshape", [[3, -1]], lambda x: x.reshape(3, -1)),
    Op("reshape", "reshape", [[4, -1, 3]], lambda x: x.reshape(4, -1, 3)),
    Op("reshape", "reshape", [[5, 5]], lambda x: x.reshape(5, 5), refused="SHAPE"),
    Op(
        "reshape",
        "reshapeAs",
        [lambda s: torch.zeros(3 * s[1], 4)],
        lambda x: x.reshape(3 * x.shape[1], 4),
    ),
    Op("reshape", "flatten", [], lambda x: x.flatten()),
    Op("reshape", "flatten", [0, 1], lambda x: x.flatten(0, 1)),
    Op("reshape", "flatten", [1], lambda x: x.flatten(1)),
    Op("reshape", "flatten", [1, 1], lambda x: x.flatten(1, 1), names=NAMES),
    Op("reshape", "flatten", [0, 3], lambda x: x.flatten(0, 3), refused="INDEX"),
    Op(
        "reshape",
        "unflatten",
        [2, [2, -1]],
        lambda x: x.unflatten(2, (2, -1)),
        names=["x", "y", None, "z"],
    ),
    Op("reshape", "unflatten", [-1, [2, 2]], lambda x: x.unflatten(-1, (2, 2))),
    Op("reshape", "unflatten", [0, [2, 2]], lambda x: x.unflatten(0, (2, 2)), refused="SHAPE"),
    Op("reshape", "contiguous", [], lambda x: x.contiguous()),
    Op("copy", "index", [[2, -3, 2]], lambda x: x[[2, -3, 2]]),
    Op("copy", "index", ["1:", 0, T([3, 0])], lambda x: x[1:, 0, T([3, 0])]),
    Op("copy", "index", [0, ":", [1, 2, 1]], lambda x: x[0, :, [1, 2, 1]]),
    Op("copy", "index", [[True, False, True]], lambda x: x[T([True, False, True])]),
    Op("copy", "index", [lambda s: mask(s, 2)], lambda x: x[mask(x.shape, 2)], mixes=[0, 1]),
    Op(
        "copy",
        "index",
        [[2, 0, 1], ":", [1, 1, 3]],
        lambda x: x[[2, 0, 1], :, [1, 1, 3]],
        names=[None, "y"],
        mixes=[0, 2],
    ),
    Op(
        "copy",
        "index",
        ["...", T([[0, 3], [2, 2]])],
        lambda x: x[..., T([[0, 3], [2, 2]])],
        names=["x", "y", None, "z"],
        mixes=[2],
    ),
    Op("copy", "index", [[True, False]], lambda x: x[T([True, False])], refused="SHAPE"),
    Op("copy", "repeat", [[2, 1, 1]], lambda x: x.repeat(2, 1, 1)),
    Op("copy", "repeat", [[1, 3, 2]], lambda x: x.repeat(1, 3, 2)),
    Op("copy", "repeat", [[1, 0, 1]], lambda x: x.repeat(1, 0, 1)),
    Op("copy", "repeat", [[2, 2]], lambda x: x.repeat(2, 2), refused="SHAPE"),
    Op("copy", "repeatInterleave", [2], lambda x: x.repeat_interleave(2, dim=0), {"dim": 0}),
    Op("copy", "repeatInterleave", [SELF, 3], lambda x: x.repeat_interleave(3, dim=1), {"dim": 1}),
    Op(
        "copy",
        "repeatInterleave",
        [[2]],
        lambda x: x.repeat_interleave(T([2]), dim=0),
        {"dim": 0},
        NAMES,
    ),
    Op(
        "copy",
        "repeatInterleave",
        [T([2, 0, 1, 3])],
        lambda x: x.repeat_interleave(T([2, 0, 1, 3]), dim=-1),
        {"dim": -1, "outputSize": 6},
    ),
    Op("copy", "repeatInterleave", [2], lambda x: x.repeat_interleave(2), mixes=ALL),
    Op(
        "copy",
        "repeatInterleave",
        [[1, 2]],
        lambda x: x.repeat_interleave(T([1, 2]), dim=0),
        {"dim": 0},
        refused="SHAPE",
    ),
    Op(
        "copy",
        "repeatInterleave",
        [2],
        lambda x: x.repeat_interleave(2, dim=3),
        {"dim": 3},
        refused="INDEX",
    ),
    Op("copy", "roll", [1, 0], lambda x: x.roll(1, 0)),
    Op("copy", "roll", [-5, -1], lambda x: x.roll(-5, -1), names=NAMES),
    Op("copy", "roll", [[2, 1, 1], [0, 1, 2]], lambda x: x.roll((2, 1, 1), (0, 1, 2))),
    Op("copy", "roll", [[1, 2], [2, 2]], lambda x: x.roll((1, 2), (2, 2))),
    Op("copy", "roll", [5], lambda x: x.roll(5), names=NAMES, mixes=ALL),
    Op("copy", "roll", [1, 3], lambda x: x.roll(1, 3), refused="INDEX"),
    gather(0, lambda s: pattern([4, s[1], 4], 3)),
    gather(1, lambda s: pattern([3, 3, 4], 2)),
    gather(-1, lambda s: pattern([2, s[1], 5], 4)),
    gather(2, lambda s: pattern([3, 1, 4], 5) + 1, refused="INDEX"),
    select(0, [2, 0, 2, 1]),
    select(1, T([0, 0, 0], dtype=torch.int32)),
    select(-1, [3, 1]),
    select(2, []),
    select(0, [0, 3], refused="INDEX"),
    select(0, [-1], refused="INDEX"),
    where(3, OTHER),
    where(1, OTHER),
    where(2, VALUE),
    Op(
        "copy",
        "where",
        [[True, False], VALUE],
        lambda x: x.where(T([True, False]).view(2, 1, 1), 0),
        refused="SHAPE",
    ),
    Op("copy", "to", ["float64"], lambda x: x.to(torch.float64)),
    Op("copy", "to", ["int8"], lambda x: x.to(torch.int8)),
    Op("copy", "clone", [], lambda x: x.clone()),
    Op("copy", "stack", [[SELF, OTHER], 0], lambda x: torch.stack([x, other(x)], 0)),
    Op("copy", "stack", [[OTHER, SELF, SELF], 2], lambda x: torch.stack([other(x), x, x], 2)),
    Op("copy", "stack", [[SELF, OTHER], -1], lambda x: torch.stack([x, other(x)], -1)),
    Op("copy", "cat", [[SELF, OTHER], 0], lambda x: torch.cat([x, other(x)], 0)),
    Op("copy", "cat", [[OTHER, SELF, SELF], 1], lambda x: torch.cat([other(x), x, x], 1)),
    Op("copy", "cat", [[SELF, OTHER], -1], lambda x: torch.cat([x, other(x)], -1)),
    Op("copy", "cat", [[SELF, OTHER], 3], lambda x: torch.cat([x, other(x)], 3), refused="INDEX"),
    Op("write", "zero_", [], lambda x: x.fill_(FILL), names=NAMES),
    Op("write", "copy_", [OTHER], lambda x: x.copy_(other(x))),
    Op("write", "maskedFill_", [mask, VALUE], lambda x: x.masked_fill_(mask(x.shape), FILL)),
    Op(
        "write",
        "maskedFill_",
        [lambda s: mask(s, 1), VALUE],
        lambda x: x.masked_fill_(leading(x, 1), FILL),
        names=NAMES,
    ),
    set_at([1], 1, VALUE),
    set_at(["1:", "...", "::2"], (S(1, None), ..., S(None, None, 2)), OTHER),
    set_at([":", ":", [3, 0]], (S(None), S(None), [3, 0]), OTHER),
    set_at([[True, False, True]], T([True, False, True]), VALUE),
    set_at([[0, 2], ":", [1, 3]], ([0, 2], S(None), [1, 3]), VALUE),
    set_at([3], 3, VALUE, refused="INDEX"),
]
