"""For many strided layouts, which shapes torch can give as a view and which need a copy."""

from collections.abc import Iterator
from random import Random

from .inputs import Case, build, strided_layout, summary


def regrouped(random: Random, shape: list[int]) -> list[int]:
    """The same element count, with dimensions split, merged, sometimes reordered, and 1s added."""
    splits = {4: [2, 2], 6: random.choice([[2, 3], [3, 2]])}
    factors = [factor for size in shape for factor in splits.get(size, [size])]
    if random.random() < 0.2:
        random.shuffle(factors)
    result: list[int] = []
    for factor in factors:
        if result and random.random() < 0.4:
            result[-1] *= factor
        else:
            result.append(factor)
        if random.random() < 0.1:
            result.append(1)
    return result


def layouts() -> Iterator[Case]:
    random = Random(5)
    for _ in range(500):
        shape = random.choices([0, 1, 2, 3, 4, 6], [1, 8, 10, 8, 8, 5], k=random.randint(1, 5))
        layout = strided_layout(random, shape)
        tensor = build("int16", layout)
        views, copies = [], []
        for target in sorted({tuple(regrouped(random, shape)) for _ in range(8)}):
            try:
                tensor.view(target)
                views.append(target)
            except RuntimeError:
                copies.append(target)
        yield layout | {
            "input": summary(tensor),
            "strides": tensor.stride(),
            "isContiguous": tensor.is_contiguous(),
            "views": views,
            "copies": copies,
        }
