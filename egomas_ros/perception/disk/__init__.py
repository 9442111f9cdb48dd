"""What a robot does about a disk that is full, read-only or damaged."""

__all__ = ["log", "mending", "notebook", "outbox_file", "pages", "rows", "salvage"]
