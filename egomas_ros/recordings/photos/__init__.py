"""Photographs."""

__all__ = ["captioning", "files", "strays"]
