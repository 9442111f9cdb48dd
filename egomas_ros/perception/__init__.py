"""On the robot: images, keyframes, captions and the outbox."""

__all__ = [
    "captions", "frames", "images", "location", "outbox", "privacy", "recorder", "sources",
    "speech", "stages", "things", "video",
]  # fmt: skip
