"""Pillow's answers for prepareImage, and torch's for F.interpolate."""

import hashlib
from collections.abc import Iterator
from itertools import product
from random import Random
from typing import Any

import torch
from PIL import Image

from .inputs import Case
from .numbers import written_out

MODES = {1: "L", 3: "RGB", 4: "RGBA"}
FILTERS = ["nearest", "bilinear", "bicubic", "lanczos"]


def noise(seed: str, count: int) -> bytes:
    """Bytes that the tests can make again, so that no picture has to be stored."""
    return hashlib.shake_128(seed.encode()).digest(count)


def resized_size(width: int, height: int, resize: dict[str, int]) -> tuple[int, int]:
    if "width" in resize and "height" in resize:
        return resize["width"], resize["height"]
    ((name, new),) = resize.items()
    old = {
        "width": width,
        "height": height,
        "shortestEdge": min(width, height),
        "longestEdge": max(width, height),
    }[name]
    return max(int(new * width / old), 1), max(int(new * height / old), 1)


def prepared(image: Image.Image, options: dict[str, Any]) -> Image.Image:
    if "background" in options and image.mode == "RGBA":
        below = Image.new("RGBA", image.size, (*options["background"], 255))
        image = Image.alpha_composite(below, image)
    image = image.convert("L" if options.get("channels") == "gray" else "RGB")
    if options.get("channels") == "bgr":
        image = Image.merge("RGB", image.split()[::-1])
    if "resize" in options:
        size = resized_size(*image.size, options["resize"])
        image = image.resize(size, Image.Resampling[options["resample"].upper()])
    if "crop" in options:
        width, height = options["crop"]["width"], options["crop"]["height"]
        left, top = (image.width - width) // 2, (image.height - height) // 2
        image = image.crop((left, top, left + width, top + height))
    return image


def picture_case(width: int, height: int, channels: int, options: dict[str, Any]) -> Case:
    data = noise(f"{width}x{height}", width * height * channels)
    result = prepared(Image.frombytes(MODES[channels], (width, height), data), options)
    return {
        "picture": [height, width, channels],
        "options": options,
        "shape": [result.height, result.width, len(result.getbands())],
        "sha1": hashlib.sha1(result.tobytes()).hexdigest()[:16],
    }


def random_options(random: Random) -> dict[str, Any]:
    def side() -> int:
        return random.choice([1, random.randint(2, 9), random.randint(10, 70)])

    names = random.choice(
        [["width", "height"], ["width"], ["height"], ["shortestEdge"], ["longestEdge"], []]
    )
    options: dict[str, Any] = {
        "channels": random.choice(["rgb", "bgr", "gray"]),
        "resample": random.choice(FILTERS),
    }
    if names:
        options["resize"] = {name: side() for name in names}
    if random.random() < 0.4:
        options["crop"] = {"width": side(), "height": side()}
    if random.random() < 0.4:
        options["background"] = [random.randint(0, 255) for _ in range(3)]
    return options


# Each is a width and a height, before and after.
RESIZES = [
    (1280, 960, 224, 224),
    (640, 427, 335, 224),
    (33, 17, 400, 301),
    (1, 1, 5, 3),
    (1, 40, 6, 9),
    (40, 1, 9, 6),
    (37, 29, 1, 1),
    (50, 30, 50, 11),
    (50, 30, 11, 30),
    # Pillow changes the order of its passes between these two.
    (5, 500, 3, 70),
    (5, 501, 3, 70),
    (5, 501, 8, 600),
    (3000, 2, 7, 5),
]


def pictures() -> Iterator[Case]:
    for sizes, channels, resample in product(RESIZES, MODES, FILTERS):
        width, height, new_width, new_height = sizes
        options = {"resize": {"width": new_width, "height": new_height}, "resample": resample}
        yield picture_case(width, height, channels, options)
    yield picture_case(700, 700, 4, {"background": [255, 0, 101]})
    yield picture_case(700, 700, 3, {"channels": "gray"})
    thin_options = {"resize": {"shortestEdge": 3}, "crop": {"width": 6, "height": 51}}
    yield picture_case(4, 900, 4, {**thin_options, "resample": "bicubic", "channels": "bgr"})
    random = Random(13)
    for _ in range(400):
        width, height = random.randint(1, 60), random.randint(1, 60)
        yield picture_case(width, height, random.choice(list(MODES)), random_options(random))


METHODS = [
    {"mode": "nearest"},
    {"mode": "nearest-exact"},
    *(
        {"mode": mode, "antialias": antialias, "alignCorners": corners}
        for mode, antialias, corners in product(["bilinear", "bicubic"], *[[False, True]] * 2)
    ),
]

# Each is a shape, and the new height and width. None becomes one tall column, since with antialias
# torch then wrongly repeats the first element.
SHAPES = [
    ([2, 3, 5, 7], [3, 2]),
    ([1, 1, 3, 4], [7, 9]),
    ([1, 4, 1, 1], [2, 3]),
    ([1, 1, 9, 8], [1, 1]),
    ([1, 1, 4, 9], [4, 5]),
    ([1, 1, 1, 6], [2, 12]),
    ([1, 1, 50, 2], [67, 3]),
    ([1, 1, 2, 300], [1, 11]),
]


def interpolation_case(
    shape: list[int], size: list[int], dtype: str, method: dict[str, Any]
) -> Case:
    count = torch.Size(shape).numel()
    values = torch.tensor(list(noise(f"{shape[3]}x{shape[2]}", count))).reshape(shape) / 256
    # Torch cannot antialias 16-bit floats, which compute in float32 and round once.
    result = torch.nn.functional.interpolate(
        values.to(torch.float64 if dtype == "float64" else torch.float32),
        size=size,
        mode=method["mode"],
        antialias=method.get("antialias", False),
        align_corners=method.get("alignCorners"),
    )
    answer = written_out(result.to(getattr(torch, dtype)))
    return {"shape": shape, "options": {"size": size, **method}, "answer": answer}


def interpolations() -> Iterator[Case]:
    for (shape, size), method in product(SHAPES, METHODS):
        yield interpolation_case(shape, size, "float32", method)
    for (shape, size), method, dtype in product(
        SHAPES[:2], METHODS, ["float16", "bfloat16", "float64"]
    ):
        yield interpolation_case(shape, size, dtype, method)
    # At these sizes, the place of some element rounds to either side of an edge.
    for (old, new), method, dtype in product(
        [(14, 46), (26, 22), (2, 41), (6, 74), (14, 23)], METHODS[:2], ["float32", "float64"]
    ):
        yield interpolation_case([1, 1, 1, old], [1, new], dtype, method)
