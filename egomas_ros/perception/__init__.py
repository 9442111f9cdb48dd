"""On the robot: images, keyframes, captions and the outbox."""

__all__ = [
    "captions", "contrast", "frames", "images", "location", "outbox", "privacy",
    "recorder", "sources", "speech", "stages", "stamps", "things", "video",
]  # fmt: skip
