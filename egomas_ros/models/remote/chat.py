"""Models behind an OpenAI-compatible server: vLLM, llama.cpp, Ollama, Gemini."""

import base64
import io
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from PIL import Image

from egomas_ros.models.interfaces import (
    Clip,
    Generation,
    ModelError,
    Pixels,
    PromptTooLongError,
    Vectors,
    unit_rows,
)
from egomas_ros.models.prompting import as_data
from egomas_ros.models.remote.client import ChatReply, EmbeddingsReply, RefusedError, Server, Usage
from egomas_ros.settings.models import ModelSettings

_LONGEST_SIDE = 1024
_ROOM_TO_THINK = 4096
_PIECE = re.compile(r"[A-Za-z]{1,5}|\S|\n")
_SURE_TOKEN = re.compile(r"[A-Za-z]+|[0-9]+|[\u3040-\u9fff]{3}")
# What a model says when the picture did not reach it, or when it will not describe it.
_NO_CAPTION = re.compile(
    r"(?:[^.!?\"“]{0,40}[.!] )?(?:[^.!?\"“]{0,80}\b)?(?:"
    r"I(?:['’]m| am)? (?:\w+ly )?(?:can ?not|can['’]t|unable to|not able to|do not|don['’]t) "
    r"(?:\w+ly |have the (?:cap)?ability to )?"
    r"(?:(?:see|view|access|process|analy[sz]e|describe|interpret)(?: or \w+)? "
    r"(?:an |any |the |this |your )?(?:attached )?(?:image|picture|photo)s?"
    r"(?:[.,!]|$| (?:attached|provided|you|directly|here|in (?:your|the|this) (?:mess|chat|conv)))"
    r"|(?:help|assist) (?:you )?with)"
    r"|no (?:image|picture|photo) (?:(?:was|is|has been) )?(?:provided|attached|uploaded)"
    r"|you (?:have not|haven['’]t|did not|didn['’]t|forgot to) (?:provid|attach|upload|shar)\w+ "
    r"(?:an|any|the) (?:image|picture|photo))"
    r"|Please (?:upload|provide|attach|share) (?:an|a|the) (?:image|picture|photo)",
    re.IGNORECASE,
)
_TEST_CARD = np.full((224, 224, 3), 255, np.uint8)
_TEST_CARD[80:144, 80:144] = 0  # A black square on white.


def _most_tokens(text: str) -> int:
    """Estimate from above, for any common tokenizer."""
    return len(_PIECE.findall(text)) + len(text) - len(text.encode("ascii", "ignore"))


def _fewest_tokens(text: str) -> int:
    """Estimate from below: no common tokenizer joins words or numbers."""
    return len(_SURE_TOKEN.findall(text))


def _image_part(pixels: Pixels) -> dict[str, Any]:
    image, jpeg = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.save(jpeg, "JPEG", quality=90)
    url = f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def _messages(prompt: str, system: str, images: Sequence[Pixels]) -> list[dict[str, Any]]:
    parts = [*map(_image_part, images), {"type": "text", "text": prompt}]
    user = {"role": "user", "content": parts if len(images) else prompt}
    return [{"role": "system", "content": system}, user] if system else [user]


def _without(request: dict[str, Any], fields: frozenset[str]) -> dict[str, Any]:
    kept = {key: value for key, value in request.items() if key not in fields}
    if "max_tokens" in fields:
        kept["max_completion_tokens"] = request["max_tokens"]
    return kept


def _objection(said: str, request: dict[str, Any]) -> str:
    """Name the optional field that a refusal is about. Unexplained, it may be the schema."""
    if "max_completion_tokens" in said and "max_tokens" in request:
        return "max_tokens"
    if "temperature" in said and "temperature" in request:
        return "temperature"
    return "response_format" if "response_format" in request else ""


def _fault(reply: ChatReply) -> str:
    """Say why a reply is no caption, and what to do. Empty if it is one."""
    if _NO_CAPTION.match(text := reply.text):
        said = " ".join(text.split())[:120]
        return f"it replies {said!r}; serve a model that takes images (in llama.cpp, with --mmproj)"
    if re.search(r"\w", text):
        return ""
    if reply.has_words and not text:
        return (
            "its replies hold only thinking; turn that off with the model's `extra_body`, "
            "or correct the server's reasoning parser"
        )
    return "its replies are empty; check the server's log, and that the model takes images"


class RemoteChat:
    """A `Generator` and a `Captioner`."""

    def __init__(self, settings: ModelSettings) -> None:
        self.settings, self.name = settings, settings.name
        self._server = Server(settings)
        self._refused: frozenset[str] = frozenset()

    @property
    def context(self) -> int:
        """The setting, less what is kept for thinking."""
        return self.settings.context - self.settings.thinking

    def count_tokens(self, text: str) -> int:
        """Estimate from above."""
        return _most_tokens(text)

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
        """Reply greedily, within `timeout` however many requests that takes."""
        replies = self._replies(prompt, system, images, schema, max_tokens, timeout)
        usages = [reply.usage or Usage() for reply in replies]
        read = sum(usage.prompt_tokens or 0 for usage in usages)
        return Generation(replies[-1].text, read, sum(usage.written for usage in usages))

    def _replies(
        self,
        prompt: str,
        system: str,
        images: Sequence[Pixels],
        schema: Mapping[str, Any] | None,
        max_tokens: int,
        timeout: float | None,
    ) -> list[ChatReply]:
        """Give the reply, after one that was spent on thinking if there was such."""
        deadline = self._server.deadline(timeout)
        request: dict[str, Any] = {
            "messages": _messages(prompt, system, images),
            "temperature": 0,
            "max_tokens": max_tokens + self.settings.thinking,
        }
        if schema:
            named = {"name": "reply", "schema": dict(schema)}
            request["response_format"] = {"type": "json_schema", "json_schema": named}
        sent = f"{system}\n{prompt}"
        replies = [self._send(request, sent, deadline)]
        if self._only_thought(replies[0], max_tokens):
            room = min(_ROOM_TO_THINK, self.context - _most_tokens(sent) - max_tokens)
            request["max_tokens"] += max(room, 0)
            replies += [self._send(request, sent, deadline)] if room > 0 else []
            if replies[-1].ran_out and not replies[-1].text:
                raise ModelError(
                    f"{self._server.title} spent all its tokens on thinking; raise its `thinking`"
                )
        return replies

    def caption(
        self, images: Sequence[Pixels], *, prompt: str, max_tokens: int, full_size: bool = False
    ) -> list[str]:
        """Give one caption for each image. A server chooses its own image size."""
        return self.caption_clips([([image], prompt) for image in images], max_tokens=max_tokens)

    def caption_clips(self, clips: Sequence[Clip], *, max_tokens: int) -> list[str]:
        """Send one clip a request, a few at once, and leave the batching to the server.

        A clip about which nothing is said gets an empty caption. If that is so of all of them,
        and of a test card too, the fault is not the pictures', and `ModelError` is raised.
        """

        def ask(clip: Clip) -> ChatReply:
            frames, prompt = clip
            return self._replies(as_data(prompt), "", frames, None, max_tokens, None)[-1]

        with ThreadPoolExecutor(self.settings.batch or 4) as pool:
            replies = list(pool.map(ask, clips))
        if replies and all(map(_fault, replies)):
            tried = ask(([_TEST_CARD], "Describe this image."))
            if fault := _fault(tried):
                raise ModelError(f"{self._server.title} gives no captions: {fault}")
        return ["" if _fault(reply) else reply.text for reply in replies]

    def try_out(self, *, sees: bool) -> None:
        """Ask for one token, or raise `ModelError`. A server may list what it will not serve."""
        request = {
            "messages": _messages("Hello.", "", [_TEST_CARD] if sees else []),
            "max_tokens": 1,
        }
        try:
            self._send(request, "", self._server.deadline())
        except RefusedError as error:
            # A model that must think first has still been reached.
            if not re.search(r"max_(?:completion_|output_)?tokens", error.said):
                raise

    @staticmethod
    def _only_thought(reply: ChatReply, max_tokens: int) -> bool:
        """Tell whether the tokens ran out on something other than the reply."""
        return reply.ran_out and _most_tokens(reply.text) * 3 < max_tokens

    def _send(self, request: dict[str, Any], sent: str, deadline: float) -> ChatReply:
        refused, endpoint = self._refused, self._server.client.chat.completions
        while True:
            trimmed = _without(request, refused)
            try:
                reply = self._server.call(endpoint, trimmed, ChatReply, deadline)
                break
            except RefusedError as error:
                if not (field := _objection(error.said, trimmed)):
                    raise
                refused |= {field}
        self._refused |= refused  # Only now is it known that leaving them out helped.
        read = reply.usage and reply.usage.prompt_tokens
        if read and read < 0.9 * _fewest_tokens(sent):
            raise PromptTooLongError(
                f"{self._server.title} cut the prompt to {read} tokens; give the server a longer "
                "context, or lower the model's `context`"
            )
        return reply


class RemoteEmbedder:
    """An `Embedder`."""

    def __init__(self, settings: ModelSettings) -> None:
        self.settings, self.name = settings, settings.name
        self._server = Server(settings)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Embed in batches. A text that the server finds too long is cut."""
        size = self.settings.batch or 64
        texts = [text if text.strip() else "." for text in texts]  # Servers refuse empty ones.
        batches = (texts[at : at + size] for at in range(0, len(texts), size))
        rows = [row for batch in batches for row in self._batch(batch)]
        if not rows:
            return np.empty((0, 0), dtype=np.float32)
        if len(rows) != len(texts) or len(set(map(len, rows))) > 1 or not np.isfinite(rows).all():
            raise ModelError(f"{self._server.title} did not give one vector for each text")
        return unit_rows(np.array(rows, dtype=np.float32))

    def _batch(self, texts: Sequence[str]) -> list[list[float]]:
        request = {"input": list(texts), "encoding_format": "float"}
        endpoint, deadline = self._server.client.embeddings, self._server.deadline()
        try:
            reply = self._server.call(endpoint, request, EmbeddingsReply, deadline)
        except PromptTooLongError:
            if half := len(texts) // 2:
                return self._batch(texts[:half]) + self._batch(texts[half:])
            if len(texts[0]) < 64:
                raise
            return self._batch([texts[0][: len(texts[0]) * 2 // 3]])
        return [item.embedding for item in sorted(reply.data, key=lambda item: item.index)]
