"""ROS 1 and ROS 2 bags."""

__all__ = ["reader", "transforms", "types", "writer"]
