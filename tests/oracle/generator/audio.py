"""The answers of transformers for spectrogram and whisperFeatures."""

import hashlib
import math
import warnings
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from transformers import WhisperFeatureExtractor, audio_utils

from .inputs import Case

NUMPY_PAD_MODES = {"replicate": "edge", "circular": "wrap"}
WHISPER_COLUMNS = 3000


def signal(length: int, noise: float = 0.5, tone: float = 0, offset: float = 0) -> np.ndarray:
    """Samples that audio.test.js makes again, so that none have to be stored."""
    values = np.frombuffer(hashlib.shake_128(str(length).encode()).digest(2 * length), "<i2")
    wave = np.sin(0.3 * np.arange(length))
    return (noise * (values / 32768) + tone * wave + offset).astype(np.float32)


def recorded(result: np.ndarray, places: list[int]) -> Case:
    """The values at some row-major places, and the mean of all."""
    flat = result.astype(np.float64).flatten()
    return {
        "shape": list(result.shape),
        "values": [[place, float(f"{flat[place]:.6g}")] for place in places],
        "mean": float(f"{flat.mean():.6g}"),
    }


def spread(size: int, count: int) -> list[int]:
    """Up to `count` places that fall on all sorts of rows and columns, the ends among them."""
    if size <= count:
        return list(range(size))
    golden_ratio = (math.sqrt(5) - 1) / 2
    return sorted({size - 1, *(int(i * golden_ratio % 1 * size) for i in range(count - 1))})


def mel_filters(fft_length: int, mel: dict[str, Any]) -> np.ndarray:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Some cases have empty filters on purpose.
        return audio_utils.mel_filter_bank(
            fft_length // 2 + 1,
            mel["bins"],
            mel.get("minFrequency", 0),
            mel.get("maxFrequency", mel["sampleRate"] / 2),
            mel["sampleRate"],
            norm=mel.get("norm"),
            mel_scale=mel.get("scale", "htk"),
            triangularize_in_mel_space=mel.get("scale") == "kaldi",
        )


def spectrogram_case(samples: dict[str, Any], **options: Any) -> Case:
    frame_length = options["frameLength"]
    fft_length = options.get("fftLength", frame_length)
    window = options.get("window", "hann")
    pad_mode = options.get("padMode", "reflect")
    result = audio_utils.spectrogram(
        signal(**samples),
        audio_utils.window_function(frame_length, window, periodic=window == "hann"),
        frame_length,
        options["hopLength"],
        fft_length,
        power=options.get("power", 2),
        center=options.get("center", True),
        pad_mode=NUMPY_PAD_MODES.get(pad_mode, pad_mode),
        preemphasis=options.get("preemphasis"),
        mel_filters=mel_filters(fft_length, options["mel"]) if "mel" in options else None,
        mel_floor=options.get("floor", 1e-10),
        log_mel=options.get("log"),
        remove_dc_offset=options.get("removeDcOffset", False),
    )
    return {"samples": samples, "options": options, **recorded(result, spread(result.size, 24))}


def transform_sizes() -> Iterator[Case]:
    smooth = [64, 75, 243, 400, 512, 625, 1200, 16384]
    primes = [97, 251, 401, 1009, 16381]
    for size in [*range(1, 24), *smooth, *primes, 49, 194, 441, 882, 16382, 16383]:
        yield spectrogram_case({"length": 3 * size + 5}, frameLength=size, hopLength=size // 2 + 1)
    for frame_length, fft_length in [(400, 512), (25, 31), (20, 21), (7, 26), (100, 16384)]:
        sizes = {"frameLength": frame_length, "fftLength": fft_length}
        yield spectrogram_case({"length": 900}, **sizes, hopLength=160, center=False)


def borders() -> Iterator[Case]:
    modes = ["reflect", "constant", "replicate", "symmetric", "circular"]
    for mode, length, size in product(modes, [1, 2, 3, 30], [15, 16]):
        options = {"frameLength": size, "hopLength": 7, "padMode": mode, "window": "hamming"}
        yield spectrogram_case({"length": length}, **options)


def steps() -> Iterator[Case]:
    framing = {"frameLength": 50, "hopLength": 20}
    for power, log in product([0.5, 1, 2, 3], [{}, {"log": "log"}, {"log": "log10"}]):
        yield spectrogram_case({"length": 200}, **framing, power=power, **log)
    for preemphasis, removes in product([0, 0.97], [False, True]):
        options = {"preemphasis": preemphasis, "removeDcOffset": removes, "window": "hamming"}
        yield spectrogram_case({"length": 200, "offset": 0.3}, **framing, **options)


def mel_banks() -> Iterator[Case]:
    banks = [
        (400, {"bins": 80, "sampleRate": 16000}),
        (401, {"bins": 23, "sampleRate": 11025, "minFrequency": 300, "maxFrequency": 3400}),
        (64, {"bins": 128, "sampleRate": 48000, "minFrequency": 1500, "maxFrequency": 30000}),
        (2, {"bins": 1, "sampleRate": 1000, "maxFrequency": 700}),
    ]
    scales, norms = ["htk", "slaney", "kaldi"], [{}, {"norm": "slaney"}]
    for (size, bank), scale, norm in product(banks, scales, norms):
        options = {"frameLength": size, "hopLength": 160, "mel": {**bank, "scale": scale, **norm}}
        yield spectrogram_case({"length": 1000}, **options, floor=1e-3)
        yield spectrogram_case({"length": 1000}, **options, log="log")


def kaldi_filter_bank() -> Iterator[Case]:
    """The options that the audio guide gives, on samples of the scale that Kaldi reads."""
    for offset in [0, 9000]:
        yield spectrogram_case(
            {"length": 16000, "noise": 300, "tone": 8000, "offset": offset},
            frameLength=400,
            hopLength=160,
            fftLength=512,
            center=False,
            removeDcOffset=True,
            preemphasis=0.97,
            window="povey",
            mel={"bins": 80, "sampleRate": 16000, "minFrequency": 20, "scale": "kaldi"},
            floor=2**-23,
            log="log",
        )


def spectrograms() -> Iterator[Case]:
    for cases in [transform_sizes, borders, steps, mel_banks, kaldi_filter_bank]:
        yield from cases()


def whisper_case(samples: dict[str, Any], bins: int) -> Case:
    extract = WhisperFeatureExtractor(feature_size=bins)
    result = extract(signal(**samples), sampling_rate=16000)["input_features"][0]
    # Most of a short clip's columns are padding, so look closely at both ends of the sound.
    last = min(samples["length"] // 160 + 2, WHISPER_COLUMNS - 1)
    edges = {column for column in [0, 1, 2, *range(last - 3, last + 1)] if column >= 0}
    places = {row * WHISPER_COLUMNS + column for row in [0, 9, bins - 1] for column in edges}
    places |= {place % bins * WHISPER_COLUMNS + place // bins for place in spread(last * bins, 40)}
    places |= set(spread(result.size, 10))
    return {"samples": samples, "bins": bins, **recorded(result, sorted(places))}


def whisper_features() -> Iterator[Case]:
    for length in [0, 1, 199, 201, 440, 441, 64000, 479650, 479959, 480000]:
        yield whisper_case({"length": length}, 80)
    # A loud tone over faint noise reaches the end of the range that Whisper keeps.
    for noise, bins in product([0, 1e-4, 1e-3], [80, 128]):
        yield whisper_case({"length": 16000, "noise": noise, "tone": 0.9}, bins)
    yield whisper_case({"length": 16000, "noise": 1e-5}, 80)
