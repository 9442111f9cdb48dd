"""Readers of labelled questions."""

__all__ = ["text", "video"]
