"""Video files."""

__all__ = ["camera", "captioning", "clips", "placing", "stored", "undated"]
