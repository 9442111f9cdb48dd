"""The web console: a JSON API over a memory, and the page that stands on it."""

__all__ = ["node", "server", "source"]
