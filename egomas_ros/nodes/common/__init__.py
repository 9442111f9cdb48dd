"""What all nodes share."""

__all__ = ["calls", "camera_types", "dds", "diagnostics", "handover", "names", "node", "spin"]
