"""One OpenAI-compatible server: its key, its replies, and bounded retries within a deadline."""

import logging
import os
import random
import re
import time
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import openai
from pydantic import BaseModel, Field, ValidationError

from egomas_ros.models.interfaces import ModelError, PromptTooLongError
from egomas_ros.models.prompting import without_thinking
from egomas_ros.settings.models import ModelSettings

logger = logging.getLogger(__name__)

Body = TypeVar("Body", bound=BaseModel)

_FIRST_PAUSE = 0.5  # Seconds before the first retry. Each later pause is twice as long.
_LONGEST_PAUSE = 30.0
_LARGEST_BODY = 64 * 2**20
_PASSING = (408, 409, 425, 429, 500, 502, 503, 504, 529)
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|max_model_len|maximum model length|too (long|large)"
    r"|exceeds the maximum number of tokens|at most \d+ image|too many (images|tokens)",
    re.IGNORECASE,
)
_SCHEMA = re.compile(r"response_format|schema|grammar", re.IGNORECASE)
# Gemini puts these in the body, which may be an object or an array.
_RETRY_DELAY = re.compile(r'"retryDelay"\s*:\s*"(\d+(?:\.\d+)?)s"')
_SPENT = re.compile(r"PerDay|insufficient_quota")


class _Message(BaseModel):
    content: str | list[dict[str, Any]] | None = None
    reasoning_content: Any = None  # llama.cpp
    reasoning: Any = None  # vLLM and Ollama


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class Usage(BaseModel):
    """Token counts, where the server gives them."""

    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None

    @property
    def written(self) -> int:
        """The tokens written. Gemini counts its thinking in the total alone."""
        rest = (self.total_tokens or 0) - (self.prompt_tokens or 0)
        return max(self.completion_tokens or 0, rest)


class ChatReply(BaseModel):
    """A chat completion."""

    choices: list[_Choice] = Field(min_length=1)
    usage: Usage | None = None

    @property
    def ran_out(self) -> bool:
        """Whether it stopped at the token limit."""
        return self.choices[0].finish_reason == "length"

    @property
    def has_words(self) -> bool:
        """Whether the model wrote anything, if only thoughts."""
        message = self.choices[0].message
        return any(str(part or "").strip() for _, part in message)

    @property
    def text(self) -> str:
        """The reply without the thinking."""
        message = self.choices[0].message
        content = message.content or ""
        if isinstance(content, list):
            content = "".join(str(p.get("text", "")) for p in content if p.get("type") == "text")
        if text := without_thinking(content):
            return text
        # Held to a schema, a model never closes its thoughts, and its reply is filed among them.
        thought = str(message.reasoning_content or message.reasoning or "").strip()
        return thought if thought[:1] + thought[-1:] == "{}" and not self.ran_out else ""


class _Embedding(BaseModel):
    embedding: list[float] = Field(min_length=1)
    index: int = 0


class EmbeddingsReply(BaseModel):
    """A list of vectors."""

    data: list[_Embedding]


class RefusedError(ModelError):
    """The server will not take the request as it is. `said` is its whole reason."""

    def __init__(self, message: str, said: str) -> None:
        super().__init__(message)
        self.said = said


class _PassingError(Exception):
    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


def _reason(body: object) -> str:
    """Dig the message out of an error body."""
    if isinstance(body, list) and body:
        return _reason(body[0])
    if isinstance(body, dict):
        inner = body.get("error") or body.get("message") or body.get("detail")
        return _reason(inner) if inner else str(body)
    return str(body or "")


def _asked_wait(response: Any) -> float:
    if match := _RETRY_DELAY.search(response.text):
        return float(match[1])
    header = response.headers.get("retry-after", "")
    return float(header) if re.fullmatch(r"\d+(\.\d+)?", header) else 0


class Server:
    """Sends requests. No error that it raises or logs holds the key."""

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self.title = f"{settings.name} at {settings.url}"

    @cached_property
    def _key(self) -> str:
        name = self.settings.key_env
        key = os.environ.get(name, "").strip() if name else ""
        if name and not key:
            raise ModelError(f"{self.title} needs a key, and ${name} is not set")
        if not (key.isascii() and key.isprintable()):
            raise ModelError(f"${name} holds characters that a key cannot have")
        return key

    @cached_property
    def client(self) -> openai.OpenAI:
        """The client, without what the environment holds for OpenAI's own service."""
        key = self._key or "none"
        ambient = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
        names = [line.partition(":")[0].strip() for line in ambient if ":" in line]
        names += ["OpenAI-Organization", "OpenAI-Project"]
        headers: dict[str, Any] = {n: openai.Omit() for n in names if n.lower() != "authorization"}
        headers["Authorization"] = f"Bearer {key}"
        return openai.OpenAI(
            base_url=self.settings.url, api_key=key, max_retries=0, default_headers=headers
        )

    def deadline(self, timeout: float | None = None) -> float:
        """Give the moment at which a call that starts now must end."""
        limit = self.settings.timeout
        return time.monotonic() + (limit if timeout is None else min(timeout, limit))

    def call(
        self, endpoint: Any, request: dict[str, Any], shape: type[Body], deadline: float
    ) -> Body:
        """Send a request to one of the client's endpoints, again while the trouble may pass."""
        create, tries = endpoint.with_streaming_response.create, 0
        while True:
            try:
                return self._once(create, request, shape, deadline)
            except _PassingError as error:
                pause = min(_FIRST_PAUSE * 2**tries, _LONGEST_PAUSE) * random.uniform(0.75, 1)
                pause, tries = max(pause, error.wait), tries + 1
                if tries > self.settings.retries or time.monotonic() + pause >= deadline:
                    count = "1 try" if tries == 1 else f"{tries} tries"
                    raise ModelError(f"{self.title} {error} ({count})") from None
                logger.info("%s %s; trying again in %.1f s.", self.title, error, pause)
            time.sleep(pause)

    def _once(
        self,
        create: Callable[..., Any],
        request: dict[str, Any],
        shape: type[Body],
        deadline: float,
    ) -> Body:
        late = ModelError(f"{self.title} did not reply in time")
        if (left := deadline - time.monotonic()) <= 0:
            raise late
        body, timeout = bytearray(), openai.Timeout(left, connect=min(left, 10))
        options = {"timeout": timeout, "extra_body": self.settings.extra_body or None}
        try:
            with create(model=self.settings.name, **request, **options) as response:
                # The client's timeout is for each read, so a trickle would never reach it.
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline or len(body) > _LARGEST_BODY:
                        break
        except openai.APIStatusError as error:
            raise self._classify(error) from None
        except Exception as error:  # A broken stream raises the HTTP library's own errors.
            if time.monotonic() >= deadline:
                raise late from None
            cause = self._clean(str(error.__cause__ or error))
            raise _PassingError(f"cannot be reached: {cause}") from None
        if time.monotonic() > deadline:
            raise late
        try:
            return shape.model_validate_json(body)
        except ValidationError:
            said = self._clean(body[:2000].decode(errors="replace"))
            raise _PassingError(f"sent something that is no reply: {said!r}") from None

    def _clean(self, text: str) -> str:
        text = text.replace(self._key, "[key]") if self._key else text
        return " ".join(text.split())[:200]

    def _classify(self, error: openai.APIStatusError) -> Exception:
        status, said = error.status_code, error.response.text
        what = f"answered {status}: {self._clean(_reason(error.body))}"
        if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(said)):
            return PromptTooLongError(f"{self.title} {what}")
        if status in (400, 422, 501) or (status == 500 and _SCHEMA.search(said)):
            return RefusedError(f"{self.title} {what}", said)
        if status == 429 and _SPENT.search(said):
            return ModelError(f"{self.title} has used up its quota; it {what}")
        if status in _PASSING:
            return _PassingError(what, _asked_wait(error.response))
        hints = {401: "key_env", 403: "key_env", 404: "name, and that url ends in /v1 or the like"}
        hint = f"; check the model's {hints[status]}" if status in hints else ""
        return ModelError(f"{self.title} {what}{hint}")
