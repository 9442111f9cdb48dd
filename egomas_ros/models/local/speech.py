"""Whisper, run here through transformers."""

from typing import Any

from egomas_ros.models.interfaces import SAMPLE_RATE, Sound
from egomas_ros.models.local.base import LocalModel, from_pretrained

_TOKENS_A_SECOND = 12  # More than anyone says, so it only ends a loop.


class LocalTranscriber(LocalModel):
    """A `Transcriber`. Whisper makes words up for silence, so give it only speech."""

    def load(self) -> None:
        """Load the model and its processor."""
        from transformers import AutoModelForSpeechSeq2Seq, AutoProcessor

        self._processor = from_pretrained(AutoProcessor, self.name)
        self._model = self.load_weights(AutoModelForSpeechSeq2Seq)

    def transcribe(self, sound: Sound, *, language: str = "") -> str:
        """Transcribe greedily, in the language spoken."""
        with self.running():
            inputs = self._processor(sound, sampling_rate=SAMPLE_RATE, return_tensors="pt")
            options: dict[str, Any] = {}
            if getattr(self._model.generation_config, "is_multilingual", False):
                options = {"task": "transcribe", "language": language or None}
            tokens = self._model.generate(
                inputs["input_features"].to(self.device, self._model.dtype),
                max_new_tokens=min(16 + _TOKENS_A_SECOND * len(sound) // SAMPLE_RATE, 400),
                **options,
            )
            text: str = self._processor.batch_decode(tokens, skip_special_tokens=True)[0]
        return text.strip()
