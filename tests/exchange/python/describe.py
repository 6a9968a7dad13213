"""Describes arrays and containers as JSON, in the form that tests/io/support.js gives ours."""

import math
from typing import Any

import numpy as np
import torch
from tensordict import LazyStackedTensorDict, is_tensorclass
from tensordict.utils import is_non_tensor


def describe_array(array: np.ndarray) -> dict[str, Any]:
    if array.dtype.kind == "U":
        return {"values": array.tolist()}
    data = array.astype(array.dtype.newbyteorder("<")).tobytes(order="C")
    return {"dtype": array.dtype.name, "shape": list(array.shape), "hex": data.hex()}


def describe_tensor(tensor: torch.Tensor) -> dict[str, Any]:
    data = tensor.reshape(-1).contiguous().view(torch.uint8).tolist() if tensor.numel() else []
    dtype = str(tensor.dtype).removeprefix("torch.")
    return {"dtype": dtype, "shape": list(tensor.shape), "hex": bytes(data).hex()}


def describe_value(value: Any) -> Any:
    """Spells out the numbers that plain JSON would lose."""
    if isinstance(value, list):
        return [describe_value(each) for each in value]
    if isinstance(value, dict):
        return {key: describe_value(each) for key, each in value.items()}
    if isinstance(value, int) and abs(value) >= 2**53:
        return {"bigint": str(value)}
    if isinstance(value, float) and (not math.isfinite(value) or str(value) == "-0.0"):
        return {
            "number": {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}.get(str(value), "-0")
        }
    return value


def names_of(container: Any) -> dict[str, Any]:
    return {"names": list(container.names)} if any(container.names) else {}


def describe(value: Any) -> dict[str, Any]:
    if isinstance(value, np.ndarray):
        return describe_array(value)
    if isinstance(value, torch.Tensor):
        return describe_tensor(value)
    if isinstance(value, dict):
        return {"batchSize": [], "entries": {key: describe(each) for key, each in value.items()}}
    if is_non_tensor(value):
        return {"values": describe_value(value.tolist())}
    if is_stack(value):
        members = [describe(member) for member in value.tensordicts]
        return {"stackDim": value.stack_dim, "members": members, **names_of(value)}
    if is_tensorclass(value):
        return describe(value._tensordict)
    entries = {key: describe(each) for key, each in value.items()}
    return {"batchSize": list(value.batch_size), "entries": entries, **names_of(value)}


def contents(value: Any) -> Any:
    """The tensors and values alone. The members of a lazy stack go by their numbers."""
    if isinstance(value, (np.ndarray, torch.Tensor)):
        return describe(value)
    if is_non_tensor(value):
        data = value.tolist() if is_stack(value) else value.data
        return {"values": [] if 0 in value.batch_size else describe_value(data)}
    pairs = enumerate(value.tensordicts) if is_stack(value) else value.items()
    return {key: contents(each) for key, each in pairs}


def is_stack(value: Any) -> bool:
    return isinstance(value, LazyStackedTensorDict)


def nested(arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """The arrays of an npz, with each slash in a name as a level."""
    root: dict[str, Any] = {}
    for name, array in arrays.items():
        *folders, key = name.split("/")
        level = root
        for folder in folders:
            level = level.setdefault(folder, {})
        level[key] = array
    return root
