"""The ROS nodes: the only importers of rclpy."""

__all__ = ["camera", "captioner", "client", "common", "memory", "qa", "replay"]
