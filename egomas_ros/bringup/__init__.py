"""A team file becomes processes."""

__all__ = ["plan", "process", "supervisor"]
