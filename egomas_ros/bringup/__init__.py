"""A team file becomes processes."""

__all__ = ["gpus", "plan", "process", "service", "supervisor"]
