"""Converts a model's weights, arithmetic and outputs to float16: to_float16.py MODEL FOLDER."""

import shutil
import sys
from pathlib import Path

import onnx
from huggingface_hub import hf_hub_download
from onnxruntime.transformers.onnx_model import OnnxModel

name, folder = sys.argv[1], Path(sys.argv[2])
folder.mkdir(parents=True)

model = OnnxModel(onnx.load(hf_hub_download(name, "onnx/model.onnx")))
model.convert_float_to_float16(use_symbolic_shape_infer=False, keep_io_types=False)
model.save_model_to_file(str(folder / "model.onnx"))

for file in ["config.json", "tokenizer.json", "tokenizer_config.json"]:
    shutil.copyfile(hf_hub_download(name, file), folder / file)
