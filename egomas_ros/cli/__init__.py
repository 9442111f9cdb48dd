"""The `egomas` command, one verb a file."""

__all__ = ["main"]
