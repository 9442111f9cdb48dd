"""From a camera's frames to captioned observations."""

__all__ = ["builder", "keyframes", "stream", "worker"]
