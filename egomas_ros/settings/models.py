"""The `models` section."""

import re
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, JsonValue, ValidationInfo, field_validator, model_validator

from egomas_ros.settings.section import Section


class ModelSettings(Section):
    """One model: local through transformers, or behind an OpenAI-compatible server."""

    model_config = ConfigDict(hide_input_in_errors=True)

    name: str = Field(
        min_length=1, description="A Hugging Face id or a folder, or the server's name for it."
    )
    url: str = Field(default="", description="The server's base URL. Empty: run it here.")
    key_env: str = Field(
        default="", description="The environment variable that holds the server's key."
    )
    context: int = Field(default=8192, ge=256, description="Tokens, prompt and reply together.")
    batch: int = Field(
        default=0, ge=0, le=1024, description="Images or texts taken at once. 0: choose."
    )
    device: str = Field(
        default="auto",
        pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$",
        description="Where a local model runs: `auto`, `cpu`, `mps`, `cuda` or `cuda:N`. "
        "For the chat models of the `jetson` and `server` profiles, `auto` is `cuda`.",
    )
    weights: Literal["full", "half", "int8", "int4", "auto"] = Field(
        default="full",
        description="For a local model. `half`, `int8` and `auto`, which is the fastest, act on "
        "an x86 CPU (a language model's `auto` on any), "
        "and `int4`, which needs bitsandbytes, on CUDA. Otherwise CUDA takes 16 bits, "
        "and a CPU 32.",
    )
    image_side: int = Field(
        default=0,
        ge=0,
        le=4096,
        description="Pixels on the longer side of what a local model sees. 0: its own size.",
    )
    threads: int = Field(
        default=0, ge=0, le=1024, description="CPU threads for torch in its process. 0: torch's."
    )
    gpu_memory: float = Field(
        default=0, ge=0, description="GB of CUDA memory that torch may take in its process. 0: all."
    )
    timeout: float = Field(
        default=300, gt=0, le=86_400, description="Seconds for one call, with its retries."
    )
    retries: int = Field(
        default=4, ge=0, le=20, description="Further tries when a server is busy or down."
    )
    thinking: int = Field(
        default=0, ge=0, description="Tokens that a server's model may spend before it replies."
    )
    extra_body: dict[str, JsonValue] = Field(
        default={}, description="Further fields for each request, such as `reasoning_effort`."
    )

    @field_validator("url")
    @classmethod
    def _plain_url(cls, url: str) -> str:
        parts = urlsplit(url := url.strip())
        if url and (parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0):
            raise ValueError("is not a URL like http://localhost:8000/v1")
        if "@" in parts.netloc or parts.query:
            raise ValueError("may hold no password or query; name the key's variable in key_env")
        return url.rstrip("/")

    @field_validator("key_env")
    @classmethod
    def _names_a_variable(cls, name: str) -> str:
        # Capitals only, so that a pasted key is refused before a message can repeat it.
        if name and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise ValueError("is the name of a variable, like GEMINI_API_KEY, and not the key")
        return name

    @field_validator("thinking")
    @classmethod
    def _leaves_room(cls, thinking: int, info: ValidationInfo) -> int:
        if thinking + 256 > info.data.get("context", thinking + 256):
            raise ValueError("leaves no room for a prompt; raise context")
        return thinking


def with_plan_implied(models: Any) -> Any:
    """Turn `plan` off for a team that turns off every other text model and does not mention it."""
    if not isinstance(models, dict) or models.get("generate"):
        return models
    wants_none = all(models.get(job, "default") is None for job in ("embed", "judge", "read"))
    return {"plan": None} | models if wants_none else models


class ModelsSettings(Section):
    """The model for each job."""

    caption: ModelSettings = Field(
        default=ModelSettings(
            name="HuggingFaceTB/SmolVLM-500M-Instruct", weights="auto", image_side=384
        ),
        description="Describes frames.",
    )
    detect: ModelSettings | None = Field(
        default=ModelSettings(name="facebook/detr-resnet-50", weights="auto", image_side=640),
        description="A detector, which finds the things and people that are followed. Runs here "
        "only. null: none.",
    )
    find: ModelSettings | None = Field(
        default=ModelSettings(name="google/owlvit-base-patch32", weights="auto"),
        description="An open-vocabulary detector, for `look_for` and everyday things outside the "
        "classes of `detect`. Runs here only. null: none.",
    )
    transcribe: ModelSettings | None = Field(
        default=ModelSettings(name="openai/whisper-base"),
        description="A Whisper model, for microphones and sound tracks. null: hear nothing.",
    )
    image_text: ModelSettings | None = Field(
        default=ModelSettings(name="google/siglip-base-patch16-224", weights="auto"),
        description="Finds frames by a text, for looking again. Runs here only. "
        "null: take evenly spaced frames.",
    )
    plan: ModelSettings | None = Field(
        default=ModelSettings(name="HuggingFaceTB/SmolLM3-3B", weights="auto"),
        description="A language model, which reads the questions that the rules cannot. "
        "`generate`, when set, takes its place. null: rules only, which is also the default when "
        "`embed`, `judge` and `read` are null and there is no `generate`.",
    )
    generate: ModelSettings | None = Field(
        default=None, description="A generative model, which writes events, plans and reads."
    )
    check: ModelSettings | None = Field(
        default=None,
        description="A second generative model, which vets the questions of `egomas quiz`.",
    )
    embed: ModelSettings | None = Field(
        default=ModelSettings(name="sentence-transformers/all-MiniLM-L6-v2"),
        description="Compares texts by meaning.",
    )
    read: ModelSettings | None = Field(
        default=ModelSettings(name="deepset/roberta-base-squad2"),
        description="An extractive model, which picks an answer's words out of the evidence.",
    )
    judge: ModelSettings | None = Field(
        default=ModelSettings(name="cross-encoder/nli-deberta-v3-base"),
        description="An NLI model, which tells whether evidence supports a statement.",
    )

    @model_validator(mode="before")
    @classmethod
    def _implied(cls, given: Any) -> Any:
        return with_plan_implied(given)
