"""Answers for what surrounds a detector, from torchvision, Hugging Face's processor and Pillow."""

import hashlib
from collections.abc import Iterator
from itertools import product
from random import Random

import torch
from PIL import Image
from torchvision import ops
from transformers import DetrImageProcessorPil

from .images import FILTERS, noise, prepared
from .inputs import Case
from .numbers import written_out

MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}
FORMATS = ["xyxy", "xywh", "cxcywh"]


def picture(width: int, height: int, channels: int) -> Image.Image:
    data = noise(f"{width}x{height}", width * height * channels)
    return Image.frombytes(MODES[channels], (width, height), data)


def case(image: Image.Image, options: Case, result: Image.Image) -> Case:
    return {
        "picture": [image.height, image.width, len(image.getbands())],
        "options": options,
        "shape": [result.height, result.width, len(result.getbands())],
        "sha1": hashlib.sha1(result.tobytes()).hexdigest()[:16],
    }


def detr_case(width: int, height: int, shortest: int, longest: int) -> Case:
    image = picture(width, height, 3)
    processor = DetrImageProcessorPil(
        size={"shortest_edge": shortest, "longest_edge": longest},
        do_rescale=False,
        do_normalize=False,
    )
    planes = processor(image, return_tensors="pt")["pixel_values"][0]
    result = Image.fromarray(planes.permute(1, 2, 0).to(torch.uint8).numpy())
    return case(image, {"resize": {"shortestEdge": shortest, "longestEdge": longest}}, result)


def letterbox_case(image: Image.Image, box: Case, options: Case) -> Case:
    ratio = min(box["width"] / image.width, box["height"] / image.height)
    width, height = (max(round(side * ratio), 1) for side in image.size)
    inner = prepared(image, {**options, "resize": {"width": width, "height": height}})
    fill = box.get("fill", 114)
    colour = (fill,) * 3 if isinstance(fill, int) else tuple(fill)
    canvas = Image.new("RGB", (box["width"], box["height"]), colour)
    result = prepared(canvas, {"channels": options["channels"]})
    centred = ((result.width - width) // 2, (result.height - height) // 2)
    result.paste(inner, (0, 0) if box.get("align") == "start" else centred)
    return case(image, {**options, "letterbox": box}, result)


def pictures() -> Iterator[Case]:
    random = Random(26)
    for size in [(640, 480), (427, 640), (1000, 300), (1333, 500), (1334, 801)]:
        yield detr_case(*size, 800, 1333)
    for _ in range(80):
        sides = [random.randint(8, 60) for _ in range(2)]
        yield detr_case(*sides, random.randint(8, 40), random.randint(30, 60))

    sizes = [(random.randint(1, 60), random.randint(1, 60)) for _ in range(120)]
    # The first two are resized lying on their side.
    for size in [(4, 900), (1, 300), *sizes]:
        box: Case = {"width": random.randint(1, 50), "height": random.randint(1, 50)}
        colour = [random.randint(0, 255) for _ in range(3)]
        box |= random.choice([{}, {"fill": colour[0]}, {"fill": colour}])
        box |= random.choice([{}, {"align": "start"}])
        options = {
            "channels": random.choice(["rgb", "bgr", "gray"]),
            "resample": random.choice(FILTERS),
        }
        yield letterbox_case(picture(*size, random.choice(list(MODES))), box, options)

    gray_with_alpha = picture(23, 11, 2)
    for channels in ["rgb", "gray"]:
        options = {"channels": channels, "background": [255, 0, 101]}
        yield case(gray_with_alpha, options, prepared(gray_with_alpha.convert("RGBA"), options))

    # These get so much wider and shorter that they are made in slices.
    for size, resample in product([(9, 600), (40, 700)], FILTERS[1:]):
        options = {"resize": {"width": 1501, "height": 3}, "resample": resample}
        yield case(picture(*size, 3), options, prepared(picture(*size, 3), options))


def conversions() -> Iterator[Case]:
    generator = torch.Generator().manual_seed(26)
    for source, target, dtype in product(FORMATS, FORMATS, [torch.float32, torch.float64]):
        boxes = torch.rand(2, 2, 4, generator=generator, dtype=dtype) * 100
        yield {
            "boxes": written_out(boxes),
            "options": {"from": source, "to": target},
            "answer": written_out(ops.box_convert(boxes, source, target)),
        }


def suppressions() -> Iterator[Case]:
    """Whole numbers on a small grid give empty boxes, and overlaps right at the threshold."""
    random = Random(26)
    for count, iou, class_count, dtype in product(
        [0, 1, 7, 90], [0, 0.2, 0.3, 0.5, 1], [1, 3], ["float32", "float64"]
    ):
        starts = [[random.randint(0, 6) for _ in range(2)] for _ in range(count)]
        boxes = [[x, y, x + random.randint(0, 5), y + random.randint(0, 5)] for x, y in starts]
        scores = random.sample(range(count), count)
        classes = [random.randrange(class_count) for _ in range(count)]
        kind = getattr(torch, dtype)
        kept = ops.batched_nms(
            torch.tensor(boxes, dtype=kind).reshape(count, 4),
            torch.tensor(scores, dtype=kind),
            torch.tensor(classes),
            iou,
        )
        options = {"iou": iou, **({"classes": classes} if class_count > 1 else {})}
        given = {"boxes": boxes, "dtype": dtype, "scores": scores, "options": options}
        yield {**given, "kept": kept.tolist()}
