"""Models behind an OpenAI-compatible server."""

__all__ = ["chat", "client"]
