"""The detector's CPU time and recall, beside plain transformers, ONNX Runtime and OpenVINO.

python benchmarks/detector.py ../shared/data/field/coco [--every N] [--ways plain,ours,...]

The folder holds `labels.jsonl` and `media/AGENT.mp4`, with a photograph each minute. Every way has
the same model and input size, and takes each photograph in turn, so that all meet the same load.
The peers need `pip install onnx onnxruntime openvino`; one that is missing is passed over.
"""

from __future__ import annotations

import argparse
import json
import os
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from egomas_ros.models.interfaces import Pixels
from egomas_ros.models.local.closed_set import class_columns, without_timm
from egomas_ros.models.local.detection import LocalDetector
from egomas_ros.models.local.pictures import as_input, fitted, sample_photographs
from egomas_ros.perception.video.reading import read_frames
from egomas_ros.settings.models import ModelsSettings
from egomas_ros.text.things import usual_name
from egomas_ros.times import SECOND

SETTINGS, LEAST = ModelsSettings().detect, 0.7
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

WAYS = ("plain", "ours", "ours-full", "onnxruntime", "onnxruntime-int8", "openvino")
Way = Callable[[Pixels], list[str]]


def photographs(folder: Path) -> Iterator[tuple[Pixels, Counter[str]]]:
    """Give each photograph, and how many of each thing are labelled in it."""
    labels = map(json.loads, (folder / "labels.jsonl").read_text().splitlines())
    for agent, own in groupby(labels, key=lambda label: label["agent"]):
        frames = read_frames(folder / "media" / f"{agent}.mp4")
        for minute, label in enumerate(own):
            pixels = next(load() for offset, load in frames if offset >= minute * 60 * SECOND)
            yield pixels, Counter({usual_name(k): len(v) for k, v in label["boxes"].items()})


@cache
def original() -> tuple[Any, Any]:
    """Load transformers' processor and model, in float32."""
    import transformers as hf

    side = SETTINGS.image_side
    size = {"shortest_edge": side, "longest_edge": side}
    options = without_timm(hf.AutoConfig.from_pretrained(SETTINGS.name))
    model = hf.AutoModelForObjectDetection.from_pretrained(SETTINGS.name, **options)
    return hf.AutoProcessor.from_pretrained(SETTINGS.name, size=size), model.requires_grad_(False)


def names(logits: Any) -> list[str]:
    """Name the boxes that score enough."""
    odds = np.exp(np.asarray(logits)[0])
    chances = odds / odds.sum(-1, keepdims=True)
    columns = class_columns(original()[1].config.id2label)
    return [name for name, at in columns.items() for score in chances[:, at] if score >= LEAST]


def plain() -> Way:
    """Use transformers as its model card does."""
    import torch

    processor, model = original()
    run = torch.inference_mode()(model)
    return lambda pixels: names(run(**processor(images=pixels, return_tensors="pt")).logits)


def ours(weights: str) -> Way:
    """Use the detector."""
    model = LocalDetector(SETTINGS.model_copy(update={"weights": weights, "device": "cpu"}))
    return lambda pixels: [found.name for found in model.detect([pixels], least=LEAST)[0]]


def peer(name: str, example: Pixels, folder: Path, threads: int) -> Way:
    """Export the model at the photographs' one size, and give the peer our fast preprocessing."""
    import torch

    processor, model = original()
    size, file = fitted(example, SETTINGS.image_side), folder / "detector.onnx"

    def prepared(pixels: Pixels) -> Any:
        return as_input([pixels], size, processor, "cpu").contiguous().numpy()

    if not file.exists():
        example_input = (torch.from_numpy(prepared(example)),)
        torch.onnx.export(model, example_input, file, input_names=["pixels"], dynamo=False)
    if name == "openvino":  # It chooses bfloat16 by itself where the CPU has it.
        import openvino

        compiled = openvino.Core().compile_model(file, "CPU", {"INFERENCE_NUM_THREADS": threads})
        return lambda pixels: names(compiled(prepared(pixels))[0])
    import onnxruntime

    if name.endswith("int8"):
        file = quantised(file, [{"pixels": prepared(photo)} for photo in sample_photographs()])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    return lambda pixels: names(session.run(None, {"pixels": prepared(pixels)})[0])


def quantised(file: Path, samples: list[dict[str, Any]]) -> Path:
    """Give ONNX Runtime 8-bit convolutions, calibrated on the same pictures as ours."""
    import onnx
    import onnxruntime
    from onnxruntime import quantization as tools

    class Samples(tools.CalibrationDataReader):
        def get_next(self) -> dict[str, Any] | None:
            return samples.pop() if samples else None

    folded, whole = file.with_stem("folded"), file.with_stem("int8")
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(folded)
    onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    backbone = [
        node.name for node in onnx.load(folded).graph.node if "/model/backbone/model/" in node.name
    ]
    tools.quantize_static(
        folded, whole, Samples(), per_channel=True, activation_type=tools.QuantType.QUInt8,
        nodes_to_quantize=backbone,
    )  # fmt: skip
    return whole


def main() -> None:
    """Print a line for each way."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, help="Take every Nth photograph.")
    parser.add_argument("--skip", type=int, default=0, help="Begin after so many.")
    parser.add_argument("--ways", default=",".join(WAYS))
    parser.add_argument("--threads", type=int, default=1)
    given = parser.parse_args()
    import torch

    torch.set_num_threads(given.threads)
    warnings.simplefilter("ignore")
    taken = list(photographs(given.folder))[given.skip :: given.every]
    example, ways, loading = taken[0][0], {}, {}
    makers = {"plain": plain, "ours": lambda: ours("auto"), "ours-full": lambda: ours("full")}
    original()  # The imports are nobody's time.
    with tempfile.TemporaryDirectory() as folder:
        for name in given.ways.split(","):
            began = time.process_time()
            try:
                make = makers.get(name)
                ways[name] = make() if make else peer(name, example, Path(folder), given.threads)
            except (ImportError, torch.onnx.OnnxExporterError) as error:
                print(f"{name}: not run, {error}")
                continue
            ways[name](example)
            loading[name] = time.process_time() - began
    totals: dict[str, Counter[str]] = {name: Counter() for name in ways}
    for pixels, labelled in taken:
        for name, way in ways.items():
            began = time.process_time()
            found = Counter(way(pixels))
            seconds, right = time.process_time() - began, found & labelled
            totals[name].update(
                seconds=seconds, found=found.total(), right=right.total(), kinds=len(right)
            )
    things, kinds = (
        sum(count(labelled) for _, labelled in taken) for count in (Counter.total, len)
    )
    print(f"{len(taken)} photographs, {things} things, {kinds} of them the first of their kind")
    first = next(iter(totals))
    for name, total in totals.items():
        print(
            f"{name}: {total['seconds'] / len(taken):.3f} CPU s a frame, "
            f"{totals[first]['seconds'] / total['seconds']:.2f}x {first}, "
            f"{total['right']} of its {total['found']} right, {total['kinds']} kinds, "
            f"recall {total['right'] / things:.1%} of things and {total['kinds'] / kinds:.1%} of "
            f"kinds, precision {total['right'] / max(total['found'], 1):.1%}, "
            f"{loading[name]:.1f} s to prepare"
        )


if __name__ == "__main__":
    main()
