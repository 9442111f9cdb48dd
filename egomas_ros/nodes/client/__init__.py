"""Reaches a running team from a program or from another node."""

__all__ = ["asking", "corrections", "frames", "graph", "progress", "team", "watches"]
