"""For the tests: what Hugging Face's own processor and DETR find in some pictures, as JSON.

Beside each picture that is named, it also writes the float32 bytes of its pixel_values.
"""

import json
import sys
from pathlib import Path

# torch needs a newer C++ library than the system's, which ONNX Runtime would load if it came first.
import torch  # isort: skip

import onnxruntime
from PIL import Image
from transformers import DetrImageProcessorPil
from transformers.models.detr.modeling_detr import DetrObjectDetectionOutput


def main(folder: Path, threshold: float, paths: list[Path]) -> None:
    processor = DetrImageProcessorPil.from_pretrained("facebook/detr-resnet-50")
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    results = []
    for path in paths:
        image = Image.open(path).convert("RGB")
        pixels = processor(image, return_tensors="pt").pixel_values.numpy()
        pixels.tofile(path.with_suffix(".DETR"))
        logits, boxes = map(torch.from_numpy, session.run(None, {"pixel_values": pixels}))
        outputs = DetrObjectDetectionOutput(logits=logits, pred_boxes=boxes)
        (found,) = processor.post_process_object_detection(outputs, threshold, [image.size[::-1]])
        order = found["scores"].argsort(descending=True)
        results.append({name: values[order].tolist() for name, values in found.items()})
    print(json.dumps(results))


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]), [Path(name) for name in sys.argv[3:]])
