"""Chat models, with or without vision, run here through transformers."""

from __future__ import annotations

import copy
import logging
import threading
import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from egomas_ros.models.interfaces import Clip, Generation, ModelError, Pixels, PromptTooLongError
from egomas_ros.models.local.base import LocalModel, from_pretrained
from egomas_ros.models.local.tuning import (
    BatchLimit,
    free_memory,
    ran_out_of_memory,
    remember_last_images,
    set_image_side,
)
from egomas_ros.models.prompting import as_data, is_mark, with_thought_closed, without_thinking

if TYPE_CHECKING:
    from egomas_ros.models.local.grammar import Grammar, Grammars

logger = logging.getLogger(__name__)

_YES_AND_NO = ("Yes", " Yes", "yes", " yes"), ("No", " No", "no", " no")


class LocalChat(LocalModel):
    """A `Generator`, and a `Captioner` too if the model takes images."""

    def load(self) -> None:
        """Load a vision-language model or a plain chat model, whichever the name gives."""
        import transformers as hf

        from egomas_ros.models.local.kernels.prefixes import PrefixReader, can_share_prefixes
        from egomas_ros.models.local.text_decoder import TextDecoder, can_decode, end_tokens

        config = from_pretrained(hf.AutoConfig, self.name)
        self._sees = hasattr(config, "vision_config")
        self._processor = from_pretrained(
            hf.AutoProcessor if self._sees else hf.AutoTokenizer, self.name
        )
        if not self._processor.chat_template:
            raise ModelError("it has no chat template; choose an instruction-tuned model")
        self._tokenizer = self._processor.tokenizer if self._sees else self._processor
        self._tokenizer.padding_side = "left"
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        # Without its marks, which may be special tokens, a thought could not be told from a reply.
        added = self._tokenizer.added_tokens_decoder.items()
        self._unsaid = {at for at, token in added if token.special and not is_mark(token.content)}
        # Counting must not wait for a turn, and a tokenizer cannot be shared between threads.
        self._counter, self._counting = copy.deepcopy(self._tokenizer), threading.Lock()
        longest = getattr(config.get_text_config(), "max_position_embeddings", None)
        self._context: int = min(self.settings.context, longest or self.settings.context)
        self._vocabulary: int = config.get_text_config().vocab_size
        self._reader, self._decoder = None, None
        if self.settings.weights == "auto" and can_decode(config):
            self._decoder = TextDecoder(self, config, self._tokenizer)
            self._ends = self._decoder.ends
            self._batch = BatchLimit(1)
            return
        self._model = self.load_weights(
            hf.AutoModelForImageTextToText if self._sees else hf.AutoModelForCausalLM
        )
        self._ends = end_tokens(self._tokenizer, self._model.generation_config)
        if can_share_prefixes(self._model):
            self._reader = PrefixReader(self._model, self._processor, self._encode)
        elif hasattr(self._processor, "image_seq_len"):
            remember_last_images(self._model)
        self._batch = BatchLimit(self.settings.batch or (8 if self.device == "cpu" else 16))

    def finish(self) -> None:
        """Load the weights of a model that the package's own decoder runs."""
        if self._decoder:
            self._decoder.finish()

    @property
    def context(self) -> int:
        """The setting, or the model's own limit where that is lower."""
        self.ensure_loaded()
        return self._context

    def count_tokens(self, text: str) -> int:
        """Count with the model's tokenizer."""
        self.ensure_loaded()
        with self._counting:
            return len(self._counter.encode(text, add_special_tokens=False))

    def generate(
        self,
        prompt: str,
        *,
        system: str = "",
        images: Sequence[Pixels] = (),
        schema: Mapping[str, Any] | None = None,
        max_tokens: int = 512,
        timeout: float | None = None,
    ) -> Generation:
        """Reply greedily, within the schema. Only `max_tokens` can leave the JSON unfinished."""
        self.ensure_loaded()  # Before the time starts.
        limit = self.time_allowed(timeout)
        deadline = time.monotonic() + limit
        with self.running(limit):
            grammar = self._grammar(schema) if schema else None
            begun = '{"' if schema and not grammar and schema.get("type") == "object" else ""
            chat = self._chat(prompt, system, len(images)) + begun
            (reply,) = self._complete([chat], [images], max_tokens, deadline, grammar=grammar)
        text = reply.text if grammar else without_thinking(begun + reply.text)
        return Generation(text, reply.prompt_tokens, reply.completion_tokens)

    def caption(
        self, images: Sequence[Pixels], *, prompt: str, max_tokens: int, full_size: bool = False
    ) -> list[str]:
        """Give one caption for each image."""
        clips = [([image], prompt) for image in images]
        return self.caption_clips(clips, max_tokens=max_tokens, full_size=full_size)

    def caption_clips(
        self, clips: Sequence[Clip], *, max_tokens: int, full_size: bool = False
    ) -> list[str]:
        """Caption in batches, giving up the turn between them. If memory runs out, try fewer."""
        self.ensure_loaded()
        texts: list[str] = []
        waiting = list(clips)
        while waiting:
            batch = waiting[: self._batch.size]
            frames, prompt = batch[0]
            try:
                texts += self._caption_batch(batch, max_tokens, full_size)
            except ModelError as error:
                if not ran_out_of_memory(error.__cause__) or len(batch) == len(frames) == 1:
                    raise
            else:
                del waiting[: len(batch)]
                self._batch.worked()
                continue
            # Only here has the error let go of its tensors.
            free_memory(self.device)
            self._batch.failed(len(batch))
            if len(batch) == 1:
                waiting[0] = frames[::-2][::-1], prompt  # Every other frame, with the last.
            logger.warning("%s ran out of memory; its batch is %d", self.name, self._batch.size)
        return texts

    def chance_of_yes(self, image: Pixels, question: str) -> float:
        """Give the chance that the reply begins with yes rather than no, at the full size."""
        return self.chances_of_yes([image], [question])[0][0]

    def chances_of_yes(
        self, images: Sequence[Pixels], questions: Sequence[str]
    ) -> list[list[float]]:
        """Give each image's `chance_of_yes` for each question, in batches of images."""
        if not questions:
            return [[] for _ in images]
        self.ensure_loaded()
        step = 1 if self.device == "cpu" else self._batch.size
        chances: list[list[float]] = []
        for at in range(0, len(images), step):
            with self.running():
                logits = self._first_logits(images[at : at + step], questions).float()
                encode = self._tokenizer.encode
                yes, no = (
                    logits[:, list({encode(s, add_special_tokens=False)[0] for s in spellings})]
                    for spellings in _YES_AND_NO
                )
                odds = yes.logsumexp(1) - no.logsumexp(1)
                chances += odds.sigmoid().view(-1, len(questions)).tolist()
        return chances

    def warm_up(self) -> None:
        """Load, and on a GPU pay for the first call's set-up, which takes seconds."""
        self.ensure_loaded()
        if self.device != "cpu" and self._sees:
            self.caption([np.zeros((480, 640, 3), np.uint8)], prompt="Describe it.", max_tokens=4)

    @cached_property
    def _grammars(self) -> Grammars:
        from egomas_ros.models.local.grammar import Grammars

        return Grammars(self._tokenizer, self._vocabulary, self._ends)

    def _grammar(self, schema: Mapping[str, Any]) -> Grammar | None:
        """Give none for a tokenizer or a schema that llguidance does not know."""
        try:
            return self._grammars.fitting(schema)
        except (ValueError, ModelError) as error:
            logger.warning("%s is not held to its JSON schema: %s", self.name, error)
            return None

    def _first_logits(self, images: Sequence[Pixels], questions: Sequence[str]) -> Any:
        """Give a row for each question about the first image, then the second, and so on."""
        import torch

        chats = [self._chat(as_data(question), "", 1) for question in questions] * len(images)
        shown = [[image] for image in images for _ in questions]
        if self._reader:
            return self._reader.read(
                chats, shown, True, lambda size: self._check_room(size, 1)
            ).logits
        pairs = zip(chats, shown, strict=True)
        inputs = (self._encode([chat], [one], full_size=True) for chat, one in pairs)
        return torch.stack([self._model(**each).logits[0, -1].clone() for each in inputs])

    def _caption_batch(self, clips: Sequence[Clip], max_tokens: int, full_size: bool) -> list[str]:
        with self.running():
            chats = [self._chat(as_data(prompt), "", len(frames)) for frames, prompt in clips]
            deadline = time.monotonic() + self.settings.timeout
            images = [frames for frames, _ in clips]
            replies = self._complete(chats, images, max_tokens, deadline, full_size)
        return [without_thinking(reply.text) for reply in replies]

    def _chat(self, prompt: str, system: str, images: int) -> str:
        if images and not self._sees:
            raise ModelError(f"the model {self.name} takes no images")
        # Not every template has a system role, and all have a user.
        content: Any = f"{system}\n\n{prompt}" if system else prompt
        if self._sees:
            content = [*[{"type": "image"}] * images, {"type": "text", "text": content}]
        chat: str = self._processor.apply_chat_template(
            [{"role": "user", "content": content}],
            add_generation_prompt=True,
            tokenize=False,
            enable_thinking=False,
        )
        return with_thought_closed(chat)

    def _complete(
        self,
        chats: list[str],
        images: Sequence[Sequence[Pixels]],
        most: int,
        deadline: float,
        full_size: bool = False,
        grammar: Grammar | None = None,
    ) -> list[Generation]:
        """A grammar is for one chat."""
        if self._decoder:
            written = []
            for prompt in self._tokenizer(chats, add_special_tokens=False)["input_ids"]:
                self._check_room(len(prompt), most)
                written.append((len(prompt), self._decoder.reply(prompt, most, deadline, grammar)))
        elif self._reader and all(map(len, images)) and not grammar:
            reading = self._reader.read(
                chats, images, full_size, lambda length: self._check_room(length, most)
            )
            self._reader.write(reading, most, deadline)
            written = [(branch.start + branch.asked, branch.reply) for branch in reading.branches]
        else:
            inputs = self._encode(chats, images, full_size)
            written = self._generate(inputs, most, deadline, grammar)
        if time.monotonic() > deadline:
            raise ModelError(f"the model {self.name} did not finish in time")
        return [Generation(self._decode(reply), asked, len(reply)) for asked, reply in written]

    def _decode(self, reply: Sequence[int]) -> str:
        text: str = self._tokenizer.decode([token for token in reply if token not in self._unsaid])
        return text

    def _check_room(self, length: int, most: int) -> None:
        if length + most > self._context:
            raise PromptTooLongError(
                f"{length} tokens and a reply of {most} do not fit the {self._context} "
                f"of {self.name}"
            )

    def _generate(
        self, inputs: Any, most: int, deadline: float, grammar: Grammar | None
    ) -> list[tuple[int, list[int]]]:
        """Give each prompt's length and its reply's tokens, by transformers' own loop."""
        length = inputs["input_ids"].shape[1]
        self._check_room(length, most)
        pad = self._tokenizer.pad_token_id
        output = self._model.generate(
            **inputs,
            max_new_tokens=most,
            do_sample=False,
            pad_token_id=pad,
            use_cache=True,  # SmolLM3's own configuration says no.
            logits_processor=[grammar.only_best] if grammar else None,
            max_time=max(deadline - time.monotonic(), 0.001),
        )[:, length:]
        return [
            (int(mask.sum()), tokens[tokens != pad].tolist())
            for mask, tokens in zip(inputs["attention_mask"], output, strict=True)
        ]

    def _encode(self, chats: list[str], images: Sequence[Sequence[Pixels]], full_size: bool) -> Any:
        """Call it within a turn, since it sets the processor's image size."""
        from PIL import Image

        options = {"padding": True, "return_tensors": "pt", "add_special_tokens": False}
        if not any(map(len, images)):
            return self._tokenizer(chats, **options).to(self.device)
        pictures = [[Image.fromarray(image) for image in group] for group in images]
        side = 0 if full_size else self.settings.image_side
        set_image_side(self._processor, self._model.config, side)
        if side and not hasattr(self._processor, "image_seq_len"):  # Its tokens follow the size.
            for picture in chain(*pictures):
                picture.thumbnail((side, side))
        inputs = self._processor(text=chats, images=pictures, **options)
        return inputs.to(self.device, dtype=self._model.dtype)
