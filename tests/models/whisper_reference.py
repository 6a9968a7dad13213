"""Reads a JSON list of clips at 16 kHz, and prints the tokens that transformers writes for each."""

import json
import sys

import numpy as np
import torch
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

torch.set_num_threads(1)
model = WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny")
clips = [np.array(clip, dtype=np.float32) for clip in json.load(sys.stdin)]
inputs = WhisperFeatureExtractor()(clips, sampling_rate=16000, return_tensors="pt")
answers = model.generate(inputs.input_features, task="transcribe").tolist()
first_special = model.generation_config.eos_token_id
print(json.dumps([[token for token in answer if token < first_special] for answer in answers]))
