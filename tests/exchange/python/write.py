"""Has numpy, safetensors and tensordict write files into a folder, with expected.json to say what
each holds. With --all, it adds files that are too large or too oddly named to commit."""

import json
import sys
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from describe import describe, nested
from safetensors.torch import save_file
from tensordict import (
    NonTensorData,
    NonTensorStack,
    TensorDict,
    UnbatchedTensor,
    from_safetensors,
    lazy_stack,
    tensorclass,
    to_safetensors,
)

FOLDER = Path(sys.argv[1])
NUMPY_DTYPES = (
    "bool uint8 int8 uint16 int16 uint32 int32 uint64 int64 float16 float32 float64".split()
)
ODD_KEYS = ["__proto__", "constructor", "a.b", "a b", "é✓𝄞", "10", "2", "100%"]

random = np.random.default_rng(0)
expected = {}


def array(dtype: str, *shape: int) -> np.ndarray:
    """Random bits, so that NaNs and the ends of each range turn up."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    bits = random.integers(0, 2 if dtype == "bool" else 256, size, dtype=np.uint8)
    return bits.view(dtype).reshape(shape)


def tensor(dtype: str, *shape: int) -> torch.Tensor:
    if dtype == "bfloat16":
        return tensor("int16", *shape).view(torch.bfloat16)
    return torch.from_numpy(array(dtype, *shape))


def npy(name: str, value: np.ndarray, version: tuple[int, int] | None = None) -> None:
    with open(FOLDER / name, "wb") as file:
        np.lib.format.write_array(file, value, version)
    expected[name] = describe(value)


def npz(name: str, arrays: dict[str, np.ndarray], save: Any = np.savez) -> None:
    save(FOLDER / name, **arrays)
    expected[name] = describe(nested(arrays))


def safetensors(name: str, tensors: dict[str, torch.Tensor]) -> None:
    save_file(tensors, FOLDER / name, metadata={"format": "pt"})
    expected[name] = describe(tensors)


def folder(name: str, container: Any, like: Any = None, **options: Any) -> None:
    """Also writes a tdz, by its name. `like` is what it is to load as, if not as itself."""
    expected[name] = describe(container if like is None else like)
    container.save(FOLDER / name, **options)


def structured(name: str, container: Any, like: Any = None) -> None:
    expected[name] = describe(container if like is None else like)
    to_safetensors(container, FOLDER / name)


def every_format(name: str, container: Any) -> None:
    folder(name, container)
    folder(f"{name}.tdz", container)
    structured(f"{name}.safetensors", container)


@tensorclass
class Step:
    obs: torch.Tensor
    label: str
    unset: torch.Tensor = None


def write_numpy() -> None:
    for version in (1, 2, 3):
        npy(f"version-{version}.npy", array("float32", 2, 3), (version, 0))
    npy("fortran.npy", np.asfortranarray(array(">i2", 2, 3, 4)))
    npy("scalar.npy", array("float64"))
    npy("strings.npy", np.array(["a", "bc"]))
    words = np.array([["", "é✓𝄞", "a\0b"], ["x", " y ", "longest"]])
    arrays = {
        **{f"little/{dtype}": array(dtype, 2, 3) for dtype in NUMPY_DTYPES},
        **{f"big/{name}": array(f">{name}", 3) for name in ("u2", "i4", "i8", "f2", "f4", "f8")},
        **{key: array("uint8", 1) for key in ODD_KEYS},
        "scalar": array("int64"),
        "empty": array("float32", 2, 0, 3),
        "text/words": words,
        "text/fortran": np.asfortranarray(words),
        "text/big": words.astype(">U7"),
        "text/one": np.array("hello"),
        "text/none": np.array([], dtype=str),
    }
    npz("stored.npz", arrays)
    npz("deflated.npz", arrays, np.savez_compressed)
    npz("small-deflated.npz", {"a": array("int16", 3), "b/c": words}, np.savez_compressed)
    npz("nothing.npz", {})
    # With its limit lowered, zipfile writes the records that it otherwise needs only past 2 GiB.
    with patch("zipfile.ZIP64_LIMIT", 0):
        npz("zip64.npz", {"a": array("int16", 3), "b": array("uint8", 2)})


def write_torch() -> None:
    dtypes = {dtype: tensor(dtype, 2, 3) for dtype in [*NUMPY_DTYPES, "bfloat16"]}
    odd = {key: tensor("uint8", 1) for key in ODD_KEYS}
    edges = {"scalar": tensor("int64"), "empty": torch.zeros(2, 0)}
    safetensors("all.safetensors", {**dtypes, **odd, **edges, "../x": tensor("int8", 1)})
    safetensors("nothing.safetensors", {})

    folder("dtypes", TensorDict(dtypes, [2]))
    folder("raw-keys", TensorDict({**odd, **edges, "a%20b": tensor("uint8", 1)}), robust_key=False)
    unsafe = {key: tensor("uint8", 1) for key in ["a/b", "a%2Fb", "a b", "a%20b", "x/../../y"]}
    inside = {"": TensorDict({".": tensor("int8", 1), "%": "x"}), "x:0": "text", "a\\b": unsafe}
    every_format("robust-keys", TensorDict({**unsafe, **inside}))
    grid = torch.stack([NonTensorStack("a", "b"), NonTensorStack("c", "d")], 1)
    inner = TensorDict({"type": tensor("int8", 2, 2), "grid": grid}, [2, 2])
    config = NonTensorData({"rate": 0.5, "tags": ["x", None]}, batch_size=[2])
    rows = NonTensorStack("é", "")
    folder("nested", TensorDict({"inner": inner, "note": "hi", "rows": rows, "json": config}, [2]))
    members = [TensorDict({"ids": tensor("int32", 2, n), f"only{n}": "x"}, [2]) for n in (1, 3)]
    folder("lazy", lazy_stack(members, 1))
    step = Step(obs=tensor("float32", 2, 1), label="left", batch_size=[2])
    every_format("tensorclass", step)
    folder(
        "deflated.tdz",
        TensorDict({"ids": tensor("int16", 2, 3), "rows": rows}, [2]),
        compression="deflate",
    )


def alike(*batch_size: int) -> TensorDict:
    inner = TensorDict({"y": tensor("int16", *batch_size, 2)}, [*batch_size, 2])
    return TensorDict({"x": tensor("uint8", *batch_size, 3), "inner": inner}, batch_size)


def write_structure() -> None:
    numbers = [float("inf"), float("-inf"), float("nan"), -0.0, 2**53 + 1, -(10**30), 2.0**60]
    every_format(
        "numbers", TensorDict({"all": NonTensorData([*numbers, "NaN"]), "x": torch.ones(1)})
    )
    members = [alike(2).refine_names("row") for _ in range(3)]
    every_format("names", lazy_stack(members, 1, stack_dim_name="time"))
    structured("stacked.safetensors", TensorDict({"steps": lazy_stack([alike(), alike()])}, [2]))
    weight = tensor("int8", 3)
    unbatched = TensorDict({"w": UnbatchedTensor(weight)}, [2])
    structured("unbatched.safetensors", unbatched, TensorDict({"w": weight.expand(2, 3)}, [2]))

    tree = {"a": tensor("int8", 1), "pair": {"0": tensor("int8", 1), "1": tensor("int8", 2)}}
    pytree = TensorDict.from_pytree({"a": tree["a"], "pair": tuple(tree["pair"].values())})
    folder("pytree", pytree, tree)
    whole = alike(3).set("note", "hi")
    folder("sub-dict", whole._get_sub_tensordict(slice(1, None)), whole[1:])
    lazy_stack([TensorDict({"x": torch.ones(1)}) for _ in range(3)]).save(FOLDER / "shortened")
    folder("shortened", lazy_stack([TensorDict({"x": torch.zeros(1)}) for _ in range(2)]))


def write_refused() -> None:
    """Sound files that hold something which has no place here."""
    refused = FOLDER / "refused"
    refused.mkdir()
    good = array("uint8", 2)
    np.save(refused / "object.npy", np.array([{}], dtype=object))
    np.save(refused / "structured.npy", np.zeros(2, dtype=[("x", "f4"), ("shape", "i4", (2,))]))
    np.save(refused / "complex.npy", np.zeros(2, dtype="complex64"))
    np.save(refused / "dates.npy", np.zeros(2, dtype="datetime64[s]"))
    np.savez(refused / "object.npz", good=good, bad=np.array([{}], dtype=object))
    float8 = torch.zeros(2, dtype=torch.float8_e4m3fn)
    save_file({"good": torch.from_numpy(good), "bad": float8}, refused / "float8.safetensors")
    torch.save({"x": torch.zeros(1)}, refused / "zipped.pt")
    torch.save({"x": torch.zeros(1)}, refused / "old.pt", _use_new_zipfile_serialization=False)
    pickled = TensorDict({"good": torch.from_numpy(good), "bad": NonTensorData(range(2))})
    pickled.save(refused / "pickled")
    pickled.save(refused / "pickled.tdz")
    plain = TensorDict({"good": torch.arange(100)})
    plain.consolidate(refused / "consolidated")
    plain.save(refused / "lzma.tdz", compression="lzma")
    plain.save(refused / "written-in-place.tdz")
    TensorDict.load_memmap(refused / "written-in-place.tdz", mode="r+")["good"].add_(1)


def write_uncommitted() -> None:
    for dtype in NUMPY_DTYPES:
        npy(f"{dtype}.npy", array(dtype, 2, 3))
    large = {"large": array(">f8", 300, 1000), "zeros": np.zeros(1_500_000, dtype="bool")}
    npz("large.npz", large, np.savez_compressed)
    keys = ["", "..", "a:b", 'a"b', "a\\b", "a\nb", "*?", "a ", "meta.json"]
    tensors = {key: tensor("uint8", 2) for key in keys}
    safetensors("wild.safetensors", tensors)
    inner = {"x y": TensorDict(tensors), "u/v": TensorDict(tensors), "nothing": TensorDict()}
    folder("raw-wild", TensorDict({**tensors, **inner}), robust_key=False)
    for name in ("robust-wild", "robust-wild.tdz"):
        folder(name, TensorDict({**tensors, **inner, "../x": torch.ones(1)}))
    steps = [Step(obs=tensor("float32", n), label=str(n)) for n in (1, 2)]
    every_format("classes-inside", TensorDict({"step": steps[0], "steps": {"last": steps[1]}}))
    folder("lazy-of-classes", lazy_stack(steps))
    folder("lazy-of-lazy", lazy_stack([lazy_stack([TensorDict(tensors)] * 11)] * 2))
    TensorDict({"x": torch.ones(100)}).save(FOLDER / "saved-over")
    folder("saved-over", TensorDict({"x": torch.zeros(2)}))
    TensorDict({"a b": torch.ones(2)}).save(FOLDER / "saved-over-raw", robust_key=False)
    folder("saved-over-raw", TensorDict({"a b": torch.zeros(2)}))
    stacks = [TensorDict({"inner": lazy_stack([alike(2), alike(2)], 1)}, [2]) for _ in range(3)]
    for dim in (0, 1):
        outer = lazy_stack(stacks, dim)
        to_safetensors(outer, FOLDER / "scratch.safetensors")
        structured(
            f"stacks-{dim}.safetensors", outer, from_safetensors(FOLDER / "scratch.safetensors")
        )
    whole = alike(3, 4)
    indices = [
        1,
        (..., -1),
        (None, slice(0, 3, 2)),
        ([2, 0],),
        range(2),
        torch.tensor([True, False, True]),
    ]
    for number, index in enumerate(indices):
        folder(f"sub-dict-{number}", whole._get_sub_tensordict(index), whole[index])


write_numpy()
write_torch()
write_structure()
write_refused()
if "--all" in sys.argv:
    write_uncommitted()
lines = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in expected.items()]
(FOLDER / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
