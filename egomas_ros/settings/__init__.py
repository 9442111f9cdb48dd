"""The validated team file."""

__all__ = [
    "answering", "console", "memory", "models", "paths", "perception", "places", "privacy",
    "profiles", "robots", "site", "team", "topics",
]  # fmt: skip
