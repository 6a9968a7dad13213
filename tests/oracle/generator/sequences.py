"""Answers for padSequence and rnn.padSequence."""

import itertools
from collections.abc import Iterator
from random import Random

from tensordict import TensorDict, pad_sequence
from torch.nn.utils import rnn

from .inputs import DTYPES, Case, fill_value, noise, summary

SIDES = ["right", "left"]


def tensors() -> Iterator[Case]:
    random = Random(3)
    trailing = [[], [3], [2, 5]]
    for dtype, rest, side, first in itertools.product(DTYPES, trailing, SIDES, (False, True)):
        shapes = [[random.randint(0, 6), *rest] for _ in range(random.randint(1, 4))]
        value = fill_value(random, dtype)
        items = [noise(dtype, shape, seed) for seed, shape in enumerate(shapes)]
        yield {
            "dtype": dtype,
            "shapes": shapes,
            "options": {"batchFirst": first, "paddingValue": value, "paddingSide": side},
            "result": summary(rnn.pad_sequence(items, first, value, side)),
        }


def dicts() -> Iterator[Case]:
    """Items hold `a`, and `n.b` with one more dimension. Item i's leaves are noise of seed i."""
    random = Random(4)
    batch_rank_and_dim = [(0, 0), (1, 0), (2, 0), (1, 1), (2, 1)]
    for dtype, (rank, dim), side in itertools.product(DTYPES, batch_rank_and_dim, SIDES):
        shapes, items = [], []
        for seed in range(random.randint(1, 4)):
            a, b = [2, 3], [2, 3, 2]
            a[dim] = random.randint(1, 6)
            b[dim] = a[dim] if dim < rank else random.randint(1, 6)
            shapes.append({"a": a, "b": b})
            entries = {"a": noise(dtype, a, seed), "n": {"b": noise("float32", b, seed)}}
            items.append(TensorDict(entries, a[:rank]))
        value = fill_value(random, dtype)
        result = pad_sequence(items, dim, value, return_mask=True, padding_side=side)
        leaves = result.flatten_keys()
        yield {
            "dtype": dtype,
            "batchRank": rank,
            "shapes": shapes,
            "options": {"padDim": dim, "paddingValue": value, "paddingSide": side},
            "batchSize": list(result.batch_size),
            "leaves": {key: summary(leaves[key]) for key in sorted(leaves.keys())},
        }
