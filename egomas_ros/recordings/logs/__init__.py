"""Observation logs: JSON Lines, JSON and CSV."""

__all__ = ["reader", "writer"]
