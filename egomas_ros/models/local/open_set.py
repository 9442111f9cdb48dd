"""Detectors that find whatever is named: OWL-ViT and OWLv2."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from egomas_ros.models.embeddings import EmbeddingCache
from egomas_ros.models.interfaces import Pixels, Vectors
from egomas_ros.models.local.base import LocalModel, from_pretrained
from egomas_ros.models.local.pictures import as_input
from egomas_ros.text.things import with_article

OPEN_TYPES = ("owlvit", "owlv2")
_NAMES_KEPT, _NAMES_AT_ONCE = 4096, 64


class OpenSet:
    """Gives boxes, and a score for each name. A name is embedded once."""

    classes: tuple[str, ...] = ()
    most_overlap = 0.3

    def __init__(self, owner: LocalModel, config: Any) -> None:
        import transformers as hf

        processor = from_pretrained(hf.AutoProcessor, owner.name)
        self._pictures, self._tokenizer = processor.image_processor, processor.tokenizer
        self._model = owner.load_weights(hf.AutoModelForZeroShotObjectDetection)
        self._towers = getattr(self._model, config.model_type)
        self._device, self._pads = owner.device, config.model_type == "owlv2"
        patch, self._own_side = config.vision_config.patch_size, config.vision_config.image_size
        self._side = max((owner.settings.image_side or self._own_side) // patch, 1) * patch
        self._names = EmbeddingCache(owner.name, self._embed, _NAMES_KEPT)

    def run(self, images: Sequence[Pixels], names: Sequence[str]) -> tuple[Any, Any]:
        """Give the scores and boxes for images of one size."""
        import torch

        height, width = images[0].shape[:2]
        stretch = [1.0, 1.0]
        if self._pads:
            side = max(height, width)
            room = ((0, side - height), (0, side - width), (0, 0))
            images = [np.pad(image, room) for image in images]
            stretch = [side / width, side / height]
        model, resized = self._model, self._side != self._own_side
        pixels = as_input(images, (self._side, self._side), self._pictures, self._device)
        grid = model.image_embedder(pixels.to(model.dtype), interpolate_pos_encoding=resized)[0]
        patches = grid.flatten(1, 2)
        queries = torch.from_numpy(self._names.embed(names)).to(patches)
        logits = model.class_predictor(patches, queries.expand(len(images), -1, -1))[0]
        boxes = model.box_predictor(patches, grid, resized).float()
        return logits.float().sigmoid(), boxes * boxes.new_tensor(stretch * 2)

    def _embed(self, names: Sequence[str]) -> Vectors:
        rows = []
        for start in range(0, len(names), _NAMES_AT_ONCE):
            inputs = self._tokenizer(
                [f"a photo of {with_article(name)}" for name in names[start:][:_NAMES_AT_ONCE]],
                padding=True,
                truncation=True,
                max_length=self._model.config.text_config.max_position_embeddings,
                return_tensors="pt",
            )
            output = self._towers.get_text_features(**inputs.to(self._device))
            rows.append(output.pooler_output.float().cpu().numpy())
        return np.concatenate(rows)
