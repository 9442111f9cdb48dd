"""Small local models that embed, judge or extract. None can write anything of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from egomas_ros.models.embeddings import EmbeddingCache
from egomas_ros.models.interfaces import ModelError, Pixels, Vectors, unit_rows
from egomas_ros.models.local.base import LocalModel, from_pretrained
from egomas_ros.settings.models import ModelSettings

_LONGEST_ANSWER = 30  # Tokens.


class LocalImageText(LocalModel):
    """Runs any transformers model that has image and text features."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        # Each robot and round of a question asks for the same words.
        self._texts = EmbeddingCache(self.name, self._embed_each, 256)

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
        return self._texts.embed(texts)

    def _embed_each(self, texts: Sequence[str]) -> Vectors:
        return np.stack([self._text_vector(text) for text in texts])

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


@dataclass(frozen=True, slots=True)
class Verdict:
    """How likely a text is to bear out a claim, and to contradict it."""

    supports: float
    contradicts: float


class Judge(LocalModel):
    """A natural language inference model."""

    def load(self) -> None:
        """Load the classifier."""
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        self._tokenizer = from_pretrained(AutoTokenizer, self.name)
        self._model = self.load_weights(AutoModelForSequenceClassification)
        labels = {name.lower(): at for name, at in self._model.config.label2id.items()}
        if not {"entailment", "contradiction"} <= set(labels):
            raise ModelError("it has no entailment and contradiction labels")
        self._columns = [labels["entailment"], labels["contradiction"]]

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        """Weigh each (text, claim)."""
        if not pairs:
            return []
        with self.running():
            texts, claims = map(list, zip(*pairs, strict=True))
            inputs = self._tokenizer(
                texts, claims, padding=True, truncation=True, max_length=128, return_tensors="pt"
            )
            chances = self._model(**inputs.to(self.device)).logits.float().softmax(-1)
            return [Verdict(*row) for row in chances[:, self._columns].tolist()]


class Extractor(LocalModel):
    """A question answering model that points at words in a text, or at none (SQuAD 2.0)."""

    def load(self) -> None:
        """Load the model."""
        from transformers import AutoModelForQuestionAnswering, AutoTokenizer

        self._tokenizer = from_pretrained(AutoTokenizer, self.name)
        self._model = self.load_weights(AutoModelForQuestionAnswering)

    def extract(self, question: str, texts: Sequence[str]) -> list[tuple[str, float]]:
        """Give each text's best answer, and the chance that it is better than no answer."""
        if not texts:
            return []
        with self.running():
            inputs = self._tokenizer(
                [question] * len(texts),
                list(texts),
                padding=True,
                truncation=True,
                max_length=256,
                return_offsets_mapping=True,
                return_tensors="pt",
            )
            offsets = inputs.pop("offset_mapping").tolist()
            inside = [[part == 1 for part in inputs.sequence_ids(n)] for n in range(len(texts))]
            output = self._model(**inputs.to(self.device))
            firsts = output.start_logits.float().cpu().numpy()
            lasts = output.end_logits.float().cpu().numpy()
        answers = []
        for text, offset, usable, first, last in zip(
            texts, offsets, inside, firsts, lasts, strict=True
        ):
            allowed = np.tril(np.triu(np.outer(usable, usable)), _LONGEST_ANSWER)
            spans = np.where(allowed, first[:, None] + last, -1e4)
            start, end = np.unravel_index(spans.argmax(), spans.shape)
            margin = float(spans[start, end] - first[0] - last[0])
            chance = float(0.5 + np.tanh(margin / 4) / 2)
            answers.append((text[offset[start][0] : offset[end][1]].strip(), chance))
        return answers
