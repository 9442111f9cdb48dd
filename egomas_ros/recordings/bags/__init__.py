"""ROS 1 and ROS 2 bags."""

__all__ = [
    "camera", "captioning", "clock", "files", "pictures", "poses", "reader", "series", "telling",
    "transforms", "types", "writer",
]  # fmt: skip
