"""Logs, videos, photographs, bags and data sets in; bags out."""

__all__ = [
    "bags", "choices", "convert", "egolife", "frames", "ingesting", "logs", "replay", "report",
    "videos",
]  # fmt: skip
