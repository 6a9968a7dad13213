"""Loads each file of a folder with the library that owns its format, and prints what it holds.
It also saves each container again, into a second folder."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from describe import contents, describe, nested
from safetensors.torch import load_file
from tensordict import (
    TensorDict,
    from_safetensors,
    is_tensor_collection,
    pack_memmap,
    to_safetensors,
)


def read(path: Path) -> Any:
    if path.suffix == ".npy":
        return np.load(path)
    if path.suffix == ".npz":
        return nested(dict(np.load(path)))
    if path.name.endswith(".flat.safetensors"):
        return load_file(path)
    if path.suffix == ".safetensors":
        return from_safetensors(path)
    if path.name.endswith(".mapped.tdz"):
        # This mode refuses a tensor that is not aligned.
        return TensorDict.load_memmap(path, mode="r+")
    return TensorDict.load(path)


def save_again(container: Any, path: Path) -> Any:
    """Gives what the new file holds."""
    # Python reads these from safetensors, but cannot write them: a non-tensor in a lazy stack,
    # which it refuses, and a tensor under the key __metadata__, with which it damages the file.
    if path.suffix == ".safetensors" and "__metadata__" not in container.keys():
        with suppress(TypeError):
            to_safetensors(container, path)
            # It leaves out the names of a lazy stack whose members have none.
            return from_safetensors(path)
    folder = path.with_name(f"{path.name}-folder") if path.suffix else path
    container.save(folder, copy_existing=True)
    if path.suffix:
        pack_memmap(folder, path)
    return container


def look_at(path: Path) -> dict[str, Any]:
    try:
        value = read(path)
        seen = {"description": describe(value), "contents": contents(value)}
        if is_tensor_collection(value):
            seen["again"] = describe(save_again(value, Path(sys.argv[2], path.name)))
        return seen
    except Exception as error:
        return {"description": repr(error), "contents": repr(error)}


print(json.dumps({path.name: look_at(path) for path in Path(sys.argv[1]).iterdir()}))
