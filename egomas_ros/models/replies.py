"""Reads what OpenAI-compatible servers send back, which differs from one to the next."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel, Field

from egomas_ros.models.prompts import without_thinking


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
