"""What all nodes share."""

__all__ = ["calls", "dds", "diagnostics", "names", "node", "spin"]
