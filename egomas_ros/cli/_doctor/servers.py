"""Checks a model on a server by calling it, since a server may list what it will not serve."""

import time

from egomas_ros.cli._doctor.finding import Finding
from egomas_ros.models.interfaces import ModelError
from egomas_ros.settings.models import ModelSettings

_TO_LIST, _TO_REPLY = 5.0, 20.0  # Seconds. Ollama loads a model at its first call.


def _listed(model: ModelSettings) -> list[str] | None:
    """Give the names that the server lists, if any, or None if it is out of reach."""
    import openai

    from egomas_ros.models.remote.client import Server

    try:
        return [str(one.id) for one in Server(model).client.models.list(timeout=_TO_LIST).data]
    except openai.APIConnectionError:
        return None
    except (openai.APIError, ModelError, AttributeError, TypeError, ValueError):
        return []  # Not every server has a list. The call says what else is wrong.


def _call(job: str, model: ModelSettings) -> None:
    from egomas_ros.models.remote.chat import RemoteChat, RemoteEmbedder

    once = model.changed(retries=0, timeout=_TO_REPLY)
    if job == "embed":
        RemoteEmbedder(once).embed(["Hello."])
    else:
        RemoteChat(once).try_out(sees=job == "caption")


def check(job: str, model: ModelSettings) -> Finding:
    """Ask for the server's models, and then for one token."""
    subject, title = f"models.{job}", f"{model.name} at {model.url}"
    if (listed := _listed(model)) is None:
        remedy = "Start the server, or correct the model's url."
        return Finding("fail", subject, f"{title} cannot be reached", remedy)
    # Servers add to names: Gemini a `models/`, and Ollama a `:latest`.
    is_unlisted = listed and not any(model.name in name for name in listed)
    others = f"{model.url} does not list {model.name}; it has {', '.join(listed[:5])}"
    began = time.monotonic()
    try:
        _call(job, model)
    except ModelError as error:
        if time.monotonic() - began >= _TO_REPLY:
            message = f"{title} wrote no token in {_TO_REPLY:g} s"
            return Finding("warn", subject, message, "If it is loading the model, try again.")
        message = f"{error}. {others}" if is_unlisted else str(error)
        remedy = "Correct the model's name, url or key, or wait if the server is loading or busy."
        return Finding("fail", subject, message, remedy)
    if is_unlisted:
        remedy = "Correct the model's name, or load it on the server."
        return Finding("warn", subject, others, remedy)
    return Finding("ok", subject, f"{title} answers")
