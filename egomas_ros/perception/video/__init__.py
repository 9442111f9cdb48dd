"""Video, from a file, a stream, a device or a topic."""

__all__ = ["clock", "files", "packets", "reading"]
