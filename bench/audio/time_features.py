"""Prints transformers' version, and its median time in milliseconds for one clip's features."""

import statistics
import sys
import timeit

import numpy as np
import torch
import transformers

torch.set_num_threads(1)
clip = np.random.default_rng(0).uniform(-1, 1, int(sys.argv[1])).astype(np.float32)
extract = transformers.WhisperFeatureExtractor()
times = timeit.repeat(lambda: extract(clip, sampling_rate=16000), number=1, repeat=30)
print(transformers.__version__, statistics.median(times) * 1000)
