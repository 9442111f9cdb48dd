"""Models that run in this process."""

__all__ = ["base", "chat", "detection", "encoders", "fitness", "pupil", "speech"]
