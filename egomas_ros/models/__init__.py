"""The model interfaces, and their local and remote implementations."""

__all__ = ["embeddings", "hub", "interfaces", "loading", "local", "prompting", "remote"]
