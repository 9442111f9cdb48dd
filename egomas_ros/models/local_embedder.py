"""A sentence embedder run here through plain transformers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from egomas_ros.models.interfaces import Vectors, unit_rows
from egomas_ros.models.local import LocalModel, from_pretrained


class LocalEmbedder(LocalModel):
    """Takes the mean of an encoder's last layer. A text past its limit is cut."""

    def load(self) -> None:
        """Load the encoder."""
        from transformers import AutoModel, AutoTokenizer

        self._tokenizer = from_pretrained(AutoTokenizer, self.name)
        self._model = self.load_weights(AutoModel)
        positions = getattr(self._model.config, "max_position_embeddings", 512)
        self._longest = min(self._tokenizer.model_max_length, positions, self.settings.context)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Embed in batches of like length, which need little padding."""
        self.ensure_loaded()
        order = sorted(range(len(texts)), key=lambda at: len(texts[at]))
        vectors = np.empty((len(texts), self._model.config.hidden_size), dtype=np.float32)
        for batch in self._batches(order, texts):
            with self.running():
                vectors[batch] = self._pool([texts[index] for index in batch])
        return unit_rows(vectors)

    def _batches(self, order: list[int], texts: Sequence[str]) -> Iterator[list[int]]:
        """Cut by the setting, or else by characters, so that single words go many at a time."""
        room = 3000 if self.device == "cpu" else 24_000
        batch: list[int] = []
        for index in order:
            if len(batch) >= (self.settings.batch or min(room / (len(texts[index]) + 1), 256)):
                yield batch
                batch = []
            batch.append(index)
        if batch:
            yield batch

    def _pool(self, texts: list[str]) -> Vectors:
        inputs = self._tokenizer(
            texts, padding=True, truncation=True, max_length=self._longest, return_tensors="pt"
        ).to(self.device)
        states = self._model(**inputs).last_hidden_state.float()
        mask = inputs["attention_mask"].unsqueeze(-1)
        means: Vectors = ((states * mask).sum(1) / mask.sum(1).clamp(min=1)).cpu().numpy()
        return means
