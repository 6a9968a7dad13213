"""Prints the greedy tokens that transformers gives for each job on the standard input, alone."""

import json
import sys

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM

name = sys.argv[1]
has_encoder = AutoConfig.from_pretrained(name).is_encoder_decoder
Model = AutoModelForSeq2SeqLM if has_encoder else AutoModelForCausalLM
model = Model.from_pretrained(name, dtype=torch.float32)


def answer(prompt: list[int], options: dict) -> list[int]:
    ids = torch.tensor([options["input"]["input_ids"] if has_encoder else prompt])
    [text] = model.generate(
        input_ids=ids,
        attention_mask=torch.ones_like(ids),
        max_new_tokens=options["maxNewTokens"],
        eos_token_id=options["eosTokenId"],
        do_sample=False,
    )
    return text[len(prompt) :].tolist()


torch.set_num_threads(1)
print(json.dumps([answer(**job) for job in json.load(sys.stdin)]))
