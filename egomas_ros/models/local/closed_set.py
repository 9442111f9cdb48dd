"""Detectors with fixed classes: DETR, and what transformers runs in the same way."""

import logging
from collections.abc import Sequence
from typing import Any

from egomas_ros.errors import one_line
from egomas_ros.models.interfaces import Pixels
from egomas_ros.models.local.base import LocalModel, from_pretrained
from egomas_ros.models.local.pictures import as_input, fitted, sample_photographs
from egomas_ros.models.local.tuning import has_int8
from egomas_ros.text.things import usual_name

logger = logging.getLogger(__name__)

_LEAST_SIDE = 480
_SAMPLE_SIDE = 320
# COCO numbers 91 classes, and has no picture of these.
_COCO_IDS = 91
_NEVER_TAUGHT = {
    "street sign", "hat", "shoe", "eye glasses", "plate", "mirror", "window", "desk", "door",
    "blender", "hair brush",
}  # fmt: skip
_RESNET_DEPTHS = {"resnet50": [3, 4, 6, 3], "resnet101": [3, 4, 23, 3]}
_LAYER = "model.backbone.model.encoder.stages"
# From timm's names for a ResNet's weights to transformers'.
_RESNET_KEYS = {
    r"^.*conv_encoder.model.conv1": "model.backbone.model.embedder.embedder.convolution",
    r"^.*conv_encoder.model.bn1": "model.backbone.model.embedder.embedder.normalization",
} | {
    rf"^.*conv_encoder.model.layer{stage + 1}.(\d+).{old}": rf"{_LAYER}.{stage}.layers.\1.{new}"
    for stage in range(4)
    for old, new in (
        *((f"conv{at + 1}", f"layer.{at}.convolution") for at in range(3)),
        *((f"bn{at + 1}", f"layer.{at}.normalization") for at in range(3)),
        ("downsample.0", "shortcut.convolution"),
        ("downsample.1", "shortcut.normalization"),
    )
}


def without_timm(config: Any) -> dict[str, Any]:
    """Give the loading options that put transformers' own ResNet in place of timm's."""
    import transformers as hf

    depths = _RESNET_DEPTHS.get(getattr(getattr(config, "backbone_config", None), "backbone", ""))
    if config.model_type != "detr" or not depths or config.dilation:
        return {}
    make: Any = hf.ResNetConfig
    config.backbone_config = make(depths=depths, out_features=["stage4"])
    return {"config": config, "key_mapping": _RESNET_KEYS}


def class_columns(labels: dict[int, str]) -> dict[str, int]:
    """Give the column of each class that a model was taught, by its usual name."""
    unused = {"n/a", *(_NEVER_TAUGHT if len(labels) == _COCO_IDS else ())}
    names = {at: label.lower().replace("_", " ") for at, label in sorted(labels.items())}
    return {usual_name(name): at for at, name in names.items() if name not in unused}


class ClosedSet:
    """Gives boxes, and a score for each of its classes."""

    most_overlap = 0.9  # It is taught to give a thing one box, so only a near copy is a double.

    def __init__(self, owner: LocalModel, config: Any) -> None:
        import transformers as hf

        self._processor = from_pretrained(hf.AutoProcessor, owner.name)
        self._model = owner.load_weights(hf.AutoModelForObjectDetection, **without_timm(config))
        self._device, self._side = owner.device, owner.settings.image_side
        columns = class_columns(config.id2label)
        self.classes, self._columns = tuple(columns), list(columns.values())
        if config.model_type == "detr":
            self._speed_up_backbone(may_round=owner.settings.weights == "auto")

    def _speed_up_backbone(self, *, may_round: bool) -> None:
        import torch

        from egomas_ros.models.local.kernels import cpu, resnet

        holder = self._model.model.backbone
        if not resnet.can_fold(holder.model):
            return
        holder.model = folded = resnet.FoldedResNet(holder.model)
        if not (may_round and self._device == "cpu" and has_int8() and cpu.has_vnni()):
            return
        try:
            samples = [
                as_input([photo], fitted(photo, _SAMPLE_SIDE), self._processor, "cpu")
                for photo in sample_photographs()
            ]
            with torch.inference_mode():
                holder.model = resnet.Int8ResNet(folded, samples)
        except (AttributeError, ImportError, OSError, RuntimeError) as error:
            # oneDNN's operators are not a public part of torch, and differ between its versions.
            logger.info("The detector's backbone stays in float32: %s", one_line(error)[:200])

    def run(self, images: Sequence[Pixels], names: Sequence[str]) -> tuple[Any, Any]:
        """Give the scores and boxes for images of one size."""
        pixels = as_input(images, self._size(images[0]), self._processor, self._device)
        output = self._model(pixel_values=pixels.to(self._model.dtype))
        logits = output.logits.float()
        has_none = logits.shape[-1] > self._model.config.num_labels  # A last class, "no thing".
        scores = logits.softmax(-1) if has_none else logits.sigmoid()
        return scores[..., self._columns], output.pred_boxes.float()

    def _size(self, image: Pixels) -> tuple[int, int]:
        own = self._processor.size
        if own.get("height"):  # It was taught on stretched pictures.
            return self._side or own["height"], self._side or own["width"]
        shape = image.shape[:2]
        longest = min(own["shortest_edge"] * max(shape) // min(shape), own["longest_edge"])
        # Blowing a small frame up further costs time, and adds no detail.
        return fitted(image, min(self._side or longest, max(max(shape) * 4 // 3, _LEAST_SIDE)))
