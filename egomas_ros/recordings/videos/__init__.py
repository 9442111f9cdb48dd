"""Video files."""

__all__ = ["camera", "captioning", "placing"]
