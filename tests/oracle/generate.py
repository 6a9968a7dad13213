"""Rewrites fixtures/ with the answers of torch, tensordict and Pillow.

Run it as `node scripts/python.js tests/oracle/generate.py`. Every run on one machine writes the
same bytes. Another processor or build of torch may change the last bit of a float.
"""

import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

sys.dont_write_bytecode = True

from generator import (  # noqa: E402
    along,
    audio,
    conversion,
    detection,
    dicts,
    images,
    long_inputs,
    matrix,
    padding,
    pointwise,
    random_numbers,
    reductions,
    reshape,
    sequences,
    statistics,
    tensor_ops,
)
from generator.inputs import Case  # noqa: E402

FIXTURES: dict[str, Callable[[], Iterable[Case]]] = {
    "pad-widths": padding.every_width,
    "pad": padding.tensors,
    "f-pad": padding.functional,
    "pad-sequence": sequences.dicts,
    "rnn-pad-sequence": sequences.tensors,
    "conversion": conversion.pairs,
    "half-rounding": conversion.half_sweeps,
    "reshape": reshape.layouts,
    "tensor-ops": tensor_ops.answers,
    "random": random_numbers.answers,
    "matrix": matrix.answers,
    "along": along.answers,
    "dicts": dicts.answers,
    "pointwise": pointwise.answers,
    "reductions": reductions.answers,
    "statistics": statistics.answers,
    "pictures": images.pictures,
    "detector-pictures": detection.pictures,
    "box-formats": detection.conversions,
    "nms": detection.suppressions,
    "interpolate": images.interpolations,
    "windows": long_inputs.windows,
    "pairs": long_inputs.pairs,
    "spectrogram": audio.spectrograms,
    "whisper-features": audio.whisper_features,
}


def main() -> None:
    for name, cases in FIXTURES.items():
        # One case to a line keeps diffs readable.
        lines = [json.dumps(case, separators=(",", ":"), allow_nan=False) for case in cases()]
        path = Path(__file__).parent / "fixtures" / f"{name}.jsonl"
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")
        print(f"{path.name}: {len(lines)} cases")


if __name__ == "__main__":
    main()
