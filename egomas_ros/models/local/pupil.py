"""A language model that follows lessons here, having read each one's examples only once."""

from __future__ import annotations

import time
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from egomas_ros.models.interfaces import Generation, Lesson, ModelError, PromptTooLongError
from egomas_ros.models.lessons import REPLY, shown, turn
from egomas_ros.models.local.base import LocalModel, from_pretrained, limit_clock
from egomas_ros.models.local.kernels.guessing import Phrases
from egomas_ros.settings.models import ModelSettings

if TYPE_CHECKING:
    from egomas_ros.models.local.kernels.writer import Text

_LESSONS = 4  # In memory. For SmolLM3-3B, 1,000 tokens take 74 MB, or twice that in float32.
_LIKE_THE_EXAMPLES = (0.1, 0.3, 0.5, 0.6)  # See `Phrases`.
_TO_TURN_OFF = "To do without it, put `models: {plan: null}` in the team file."


@dataclass(frozen=True)
class _Learnt:
    """A lesson that has been read."""

    text: Text
    length: int
    usual: Phrases


class LocalPupil(LocalModel):
    """A `Pupil` and a `Rater`. It goes on with the examples as plain text, so it never thinks."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        self._learnt: OrderedDict[Lesson, _Learnt] = OrderedDict()

    @property
    def is_here(self) -> bool:
        """Whether it can load without a download."""
        from egomas_ros.models import hub

        return hub.is_here(self.name)

    def has_learnt(self, lesson: Lesson) -> bool:
        """Tell whether a call would start at once."""
        return lesson in self._learnt

    def fetch(self) -> None:
        """Download the weights, saying so first."""
        from egomas_ros.models import hub

        hub.weight_files(self.name, note=f"It reads freely worded questions. {_TO_TURN_OFF}")

    def load(self) -> None:
        """Load the tokenizer, and lay out the model."""
        import transformers as hf

        from egomas_ros.models.local.text_decoder import KINDS, TextDecoder, can_decode

        self._config = from_pretrained(hf.AutoConfig, self.name)
        if not can_decode(self._config):
            raise ModelError(
                f"`plan` runs these kinds here: {', '.join(KINDS)}. Set another as `generate`"
            )
        self._tokenizer = from_pretrained(hf.AutoTokenizer, self.name)
        self._decoder = TextDecoder(self, self._config, self._tokenizer)

    def finish(self) -> None:
        """Load the weights."""
        from egomas_ros.models.local.grammar import Grammars

        self._decoder.finish()
        self._grammars = Grammars(self._tokenizer, self._config.vocab_size, self._decoder.ends)

    def warm_up(self, lesson: Lesson) -> None:
        """Load and read a lesson ahead of its first use, unless that would take a download."""
        if self.is_here:
            self._prepare(lesson)

    def follow(self, lesson: Lesson, given: str, *, timeout: float | None = None) -> Generation:
        """Reply greedily, within the lesson's pattern. Only `max_tokens` can cut it short."""
        with self._taught(lesson, timeout) as (learnt, deadline):
            prompt = self._encode(turn(given))
            self._check_room(learnt.length + len(prompt) + lesson.max_tokens)
            reply = self._decoder.writer.write(
                learnt.text,
                prompt,
                most=lesson.max_tokens,
                deadline=deadline,
                grammar=self._grammars.matching(f" (?:{lesson.pattern or '.+'})\\n"),
                usual=learnt.usual,
            )
            said = self._tokenizer.decode(reply, clean_up_tokenization_spaces=False)
        return Generation(said.partition("\n")[0].strip(), learnt.length + len(prompt), len(reply))

    def likelihoods(
        self,
        lesson: Lesson,
        given: Sequence[str],
        replies: Sequence[str],
        *,
        timeout: float | None = None,
    ) -> list[list[float]]:
        """Give, for each text that is given, the log-chance that the reply begins with each."""
        if not (given and replies):
            return [[] for _ in given]
        with self._taught(lesson, timeout) as (learnt, deadline):
            prompts = [self._encode(turn(text)) for text in given]
            starts = [self._encode(f" {reply}") for reply in replies]
            self._check_room(learnt.length + max(map(len, prompts)) + max(map(len, starts)))
            return self._decoder.writer.rate(learnt.text, prompts, starts, deadline)

    @contextmanager
    def _taught(self, lesson: Lesson, timeout: float | None) -> Iterator[tuple[_Learnt, float]]:
        """Take a turn, and give the lesson as it was read, and the deadline."""
        self._prepare(lesson)  # Before the time starts.
        limit = self.time_allowed(timeout)
        deadline = time.monotonic() + limit
        with self.running(limit):
            learnt = self._learn(lesson)
            learnt.text.cut(learnt.length)
            yield learnt, deadline

    def _prepare(self, lesson: Lesson) -> None:
        if lesson not in self._learnt:
            with limit_clock.stopped(), self.running():  # It is part of loading.
                self._learn(lesson)

    def _learn(self, lesson: Lesson) -> _Learnt:
        if lesson not in self._learnt:
            tokens = self._tokenizer.encode(shown(lesson))
            self._check_room(len(tokens))
            # Each reply with the mark before it, which tells how replies begin.
            replies = (self._encode(f"{REPLY} {reply}") for _, reply in lesson.examples)
            usual = Phrases(replies, _LIKE_THE_EXAMPLES)
            self._learnt[lesson] = _Learnt(self._decoder.prefix(tokens), len(tokens), usual)
            if len(self._learnt) > _LESSONS:
                self._learnt.popitem(last=False)
        self._learnt.move_to_end(lesson)
        return self._learnt[lesson]

    def _encode(self, text: str) -> tuple[int, ...]:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False))

    def _check_room(self, length: int) -> None:
        if length > (most := min(self.settings.context, self._config.max_position_embeddings)):
            raise PromptTooLongError(f"{length} tokens do not fit the {most} of {self.name}")
