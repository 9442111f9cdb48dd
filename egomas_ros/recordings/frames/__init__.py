"""Looking again at the recordings that a memory was made from."""

__all__ = ["access", "camera", "source"]
