"""From sound to utterances."""

__all__ = ["listener", "utterances"]
