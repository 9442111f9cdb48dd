"""Models that run in this process."""

__all__ = ["base", "chat", "encoders", "speech"]
