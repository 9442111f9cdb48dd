"""Ready-made settings for three kinds of machine. docs/models.md gives the reasons."""

from typing import Any, Literal

Profile = Literal["cpu", "jetson", "server"]

# Each is both `detect` and `find`, so that a process loads it once.
_OWL_VIT = {"name": "google/owlvit-base-patch32", "batch": 4}
_OWL_V2 = {"name": "google/owlv2-base-patch16-ensemble", "batch": 8}

PROFILES: dict[str, dict[str, dict[str, Any]]] = {
    "cpu": {"captioner": {}, "models": {}},  # The defaults.
    "jetson": {
        "captioner": {"period": 5, "frames": 3, "batch": 4, "max_tokens": 64},
        "models": {
            "caption": {
                "name": "Qwen/Qwen3-VL-2B-Instruct",
                "weights": "int4",
                "image_side": 448,
                "batch": 4,
                "gpu_memory": 3.5,
            },
            "detect": _OWL_VIT,
            "find": _OWL_VIT,
            "plan": {"name": "HuggingFaceTB/SmolLM3-3B", "weights": "int4"},
            "transcribe": {"name": "openai/whisper-base", "device": "cpu"},
        },
    },
    "server": {
        "captioner": {"period": 3, "frames": 4, "batch": 16, "queue": 32, "max_tokens": 96},
        "models": {
            "caption": {"name": "Qwen/Qwen3-VL-8B-Instruct", "image_side": 768},
            "generate": {"name": "Qwen/Qwen3-VL-8B-Instruct", "image_side": 768},
            "detect": _OWL_V2,
            "find": _OWL_V2,
            "transcribe": {"name": "openai/whisper-large-v3-turbo"},
        },
    },
}


def laid_over(defaults: dict[str, Any], given: Any) -> Any:
    """Fill in what a team file leaves out. A model that it names takes nothing from another."""
    if not isinstance(given, dict) or given.get("name") not in (None, defaults.get("name")):
        return given
    nested = {
        key: laid_over(defaults[key], value)
        for key, value in given.items()
        if isinstance(defaults.get(key), dict)
    }
    return defaults | given | nested


def on_the_gpu(profile: str, filled: Any) -> Any:
    """Keep a GPU profile's chat models from falling back to a CPU, where they take 32 bits.

    That holds for the profile's own and for any in 4 bits, unless their `device` says otherwise.
    """
    if profile not in ("jetson", "server") or not isinstance(filled, dict):
        return filled
    own = PROFILES[profile]["models"]["caption"]["name"]
    large = {
        job: model | {"device": "cuda"}
        for job in ("caption", "generate")
        if isinstance(model := filled.get(job), dict)
        and (model.get("name") == own or model.get("weights") == "int4")
        and model.get("device", "auto") == "auto"
        and not model.get("url")
    }
    return filled | large
