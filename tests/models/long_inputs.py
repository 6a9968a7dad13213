"""Prints the answers of transformers for long inputs, which it reads as JSON from its argument."""

import json
import sys

import torch
from transformers import (
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
    AutoTokenizer,
)

TAGGER = "dslim/bert-base-NER"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"


def labels_of(document: str, overlap: int) -> list[int]:
    """Each token is labelled by the window in whose half of an overlap it lies."""
    tokenizer = AutoTokenizer.from_pretrained(TAGGER).backend_tokenizer
    tokenizer.enable_truncation(512, stride=overlap)
    first = tokenizer.encode(document)
    model = AutoModelForTokenClassification.from_pretrained(TAGGER)
    labels: list[int] = []
    for window in [first, *first.overflowing]:
        own = model(torch.tensor([window.ids])).logits[0].argmax(-1).tolist()
        cut = 1 + overlap // 2
        labels = labels[:-cut] + own[cut:] if labels else own
    return labels


def scores_of(pairs: list[list[str]]) -> list[float]:
    tokenizer = AutoTokenizer.from_pretrained(RERANKER)
    model = AutoModelForSequenceClassification.from_pretrained(RERANKER)
    inputs = [tokenizer(*pair, truncation=True, return_tensors="pt") for pair in pairs]
    return [model(**each).logits.item() for each in inputs]


given = json.loads(sys.argv[1])
with torch.no_grad():
    labels = labels_of(given["document"], given["overlap"])
    print(json.dumps({"labels": labels, "scores": scores_of(given["pairs"])}))
