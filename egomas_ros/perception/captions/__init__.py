"""From a camera's frames to captioned observations."""

__all__ = ["builder", "checking", "keyframes", "stream", "watch_queue", "worker"]
