"""The frames that a robot keeps, and looking at them again."""

__all__ = ["search", "store", "worker", "writer"]
