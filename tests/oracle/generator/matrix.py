"""Runs each entry of matrix_ops.py on each input, and records where the rows go."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import torch
from tensordict import TensorDict

from .inputs import TORCH_ERRORS, Case
from .matrix_ops import NAMES, OPS, VALUE, Op
from .padding import FILL

# The batch shapes and memory layouts that the container kinds in tests/ops/kinds.js are built on.
INPUTS: dict[str, Callable[[], torch.Tensor]] = {
    "plain": lambda: torch.empty(3, 2, 4),
    "transposed": lambda: torch.empty(4, 2, 3).permute(2, 1, 0),
    "windowed": lambda: torch.empty(3, 2, 6).narrow(2, 1, 4),
    "unit": lambda: torch.empty(3, 1, 4),
    "empty": lambda: torch.empty(3, 0, 4),
}
RESHAPING = {"view", "viewAs", "reshape", "reshapeAs"}
REGROUPING = RESHAPING | {"flatten", "unflatten"}


def numbered(name: str) -> torch.Tensor:
    tensor = INPUTS[name]()
    return tensor.copy_(torch.arange(tensor.numel()).view(tensor.shape))


def encode(argument: Any, shape: torch.Size) -> Any:
    if callable(argument):
        return encode(argument(shape), shape)
    if not isinstance(argument, torch.Tensor):
        return argument
    return {
        "is": "tensor",
        "dtype": str(argument.dtype).removeprefix("torch."),
        "shape": list(argument.shape),
        "values": argument.flatten().long().tolist(),
    }


def pieces(result: Any) -> list[Any]:
    return list(result) if isinstance(result, tuple | list) else [result]


def spans(shape: torch.Size) -> list[tuple[int, int]]:
    """A reshape leaves a dimension whole if its size, and the count before it, stay the same."""
    return [(math.prod(shape[:dim]), size) for dim, size in enumerate(shape)]


def regrouped_dims(before: torch.Size, after: torch.Size) -> list[int]:
    return [dim for dim, span in enumerate(spans(before)) if span not in spans(after)]


def names_after(op: Op, name: str) -> list[str | None]:
    if op.names is not None:
        return list(op.names)
    if op.method in RESHAPING:
        # tensordict drops every name; here a dimension that stays whole keeps its own.
        name_of = dict(zip(spans(numbered(name).shape), NAMES, strict=True))
        return [name_of.get(span) for span in spans(op.answer(numbered(name)).shape)]
    # tensordict fails on many empty batches, and the names do not depend on being empty.
    rows = numbered("plain" if name == "empty" else name)
    dicts = pieces(op.answer(TensorDict({"rows": rows.clone()}, rows.shape, names=NAMES)))
    for td, result in zip(dicts, pieces(op.answer(rows)), strict=True):
        assert torch.equal(td["rows"], result), "tensordict and torch disagree"
    return list(dicts[0].names)


def rows_of(op: Op, name: str, result: torch.Tensor) -> list[int]:
    """Row r of the receiver is r; `other` carries on from there; ~r is row r, filled."""
    if (result == FILL).any():
        like = op.shaped_like(numbered(name)) if op.shaped_like else numbered(name)
        result = torch.where(result == FILL, -1 - like, result)
    return result.long().flatten().tolist()


def answer(op: Op, name: str) -> Case:
    source = numbered(name)
    case: Case = {"args": [encode(argument, source.shape) for argument in op.args]}
    try:
        returned = op.answer(source)
    except TORCH_ERRORS:
        returned = None
    if returned is None or op.refused:
        # With no elements, torch skips some checks and others find a second fault.
        is_empty = source.numel() == 0
        assert returned is None or is_empty, "torch accepts what the entry says is refused"
        codes = [op.refused] if op.refused and not is_empty else ["SHAPE", "INDEX"]
        return case | {"refused": codes}
    results = pieces(returned)
    regroups = op.method in REGROUPING
    return case | {
        "many": isinstance(returned, tuple),
        "isView": results[0].untyped_storage().data_ptr() == source.untyped_storage().data_ptr(),
        "names": names_after(op, name),
        "mixes": regrouped_dims(source.shape, results[0].shape) if regroups else list(op.mixes),
        "results": [{"shape": list(r.shape), "rows": rows_of(op, name, r)} for r in results],
    }


def answers() -> Iterator[Case]:
    for op in OPS:
        try:
            by_input = {name: answer(op, name) for name in INPUTS}
        except Exception as error:
            error.add_note(f"in {op.method} {op.args} {op.options}")
            raise
        yield {
            "kind": op.kind,
            "method": op.method,
            "options": op.options,
            "fill": 0 if op.method == "zero_" else VALUE,
            "inputs": by_input,
        }
