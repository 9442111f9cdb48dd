"""An image-text model such as SigLIP, which finds frames by a few words."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from egomas_ros.models.interfaces import ModelError, Pixels, Vectors, unit_rows
from egomas_ros.models.local import LocalModel, from_pretrained
from egomas_ros.settings.models import ModelSettings


class LocalImageText(LocalModel):
    """Runs any transformers model that has image and text features."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        # Each robot and round of a question asks for the same words.
        self._embed_one = lru_cache(256)(self._text_vector)

    def load(self) -> None:
        """Load both towers."""
        import transformers as hf

        if self.settings.url:
            raise ModelError("the OpenAI API embeds no images; leave out its url")
        self._processor = from_pretrained(hf.AutoProcessor, self.name)
        self._model = self.load_weights(hf.AutoModel)
        if not hasattr(self._model, "get_image_features"):
            raise ModelError("it is not an image-text model like SigLIP or CLIP")

    def embed_images(self, images: Sequence[Pixels]) -> Vectors:
        """Embed one batch."""
        from PIL import Image

        with self.running():
            pictures = [Image.fromarray(image) for image in images]
            inputs = self._processor(images=pictures, return_tensors="pt")
            inputs = inputs.to(self.device, dtype=self._model.dtype)
            return _vectors(self._model.get_image_features(**inputs))

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Embed texts, cutting those that are too long."""
        return np.stack([self._embed_one(text) for text in texts])

    def _text_vector(self, text: str) -> Vectors:
        with self.running():
            inputs = self._processor.tokenizer(
                [text.lower()],
                padding="max_length",  # SigLIP reads the last position, so it needs the padding.
                max_length=self._model.config.text_config.max_position_embeddings,
                truncation=True,
                return_tensors="pt",
            )
            vector: Vectors = _vectors(self._model.get_text_features(**inputs.to(self.device)))[0]
            return vector


def _vectors(output: Any) -> Vectors:
    return unit_rows(np.asarray(output.pooler_output.float().cpu()))
