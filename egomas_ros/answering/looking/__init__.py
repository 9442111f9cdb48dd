"""Looking again at frames: the step in `timeline`, and the `videoagent` method."""

__all__ = ["fallback", "videoagent"]
