"""The windows and the truncated pairs of Hugging Face's tokenizers."""

from collections.abc import Iterator
from itertools import product

from tokenizers import Tokenizer, models, pre_tokenizers, processors

from .inputs import Case

# A word is its own id. The special tokens are 1 and 2, and the two texts count from 100 and 200.
VOCABULARY = {str(number): number for number in range(300)}

STYLES = {
    "plain": (None, [0, 0]),
    "bert": (processors.BertProcessing(("2", 2), ("1", 1)), [1, 1]),
    "roberta": (processors.RobertaProcessing(("2", 2), ("1", 1)), [1, 2, 1]),
}


def make_tokenizer(style: str) -> Tokenizer:
    tokenizer = Tokenizer(models.WordLevel(VOCABULARY, unk_token="0"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    processor, _ = STYLES[style]
    if processor:
        tokenizer.post_processor = processor
    return tokenizer


def text(first: int, count: int) -> str:
    return " ".join(str(first + i) for i in range(count))


def windows() -> Iterator[Case]:
    """A text alone, and after a question that every window repeats."""
    kinds = [("plain", 0), ("bert", 0), ("bert", 2)]
    for (style, question), length, overlap in product(kinds, [8, 11], [0, 1, 2]):
        tokenizer = make_tokenizer(style)
        keep = [question + 2, 1] if question else STYLES[style][1]
        for count in [1, 3, 6, 7, 8, 9, 12, 16, 17]:
            texts = [text(100, question), text(200, count)] if question else [text(200, count)]
            tokenizer.no_truncation()
            whole = tokenizer.encode(*texts)
            strategy = "only_second" if question else "longest_first"
            tokenizer.enable_truncation(length, stride=overlap, strategy=strategy)
            first = tokenizer.encode(*texts)
            yield {
                "options": {"length": length, "overlap": overlap, "keep": keep},
                "ids": whole.ids,
                "windows": [each.ids for each in [first, *first.overflowing]],
            }


def pairs() -> Iterator[Case]:
    sizes = [0, 1, 3, 4, 5, 11]
    for style, side, limit in product(STYLES, ["right", "left"], [9, 12]):
        tokenizer = make_tokenizer(style)
        keep = STYLES[style][1]
        for first, second in product(sizes, [None, *sizes]):
            texts = [text(100, first)] if second is None else [text(100, first), text(200, second)]
            tokenizer.no_truncation()
            whole = tokenizer.encode(*texts).ids
            if len(whole) <= limit:
                continue
            tokenizer.enable_truncation(limit, direction=side)
            yield {
                "side": side,
                "keep": keep,
                "limit": limit,
                "firstSegment": len(whole) if second is None else keep[0] + first + keep[1],
                "ids": whole,
                "cut": tokenizer.encode(*texts).ids,
            }
