"""On the robot: images, keyframes, captions and the outbox."""

__all__ = [
    "backlog", "captions", "contrast", "disk", "frames", "images", "location", "outbox",
    "privacy", "recorder", "sources", "speech", "stages", "stamps", "things", "video",
]  # fmt: skip
