"""The parts of a robot's captioner node."""

__all__ = ["cameras", "poses", "sender", "services", "texts", "zone"]
