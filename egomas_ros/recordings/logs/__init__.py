"""Observation logs: JSON Lines, JSON, CSV and workbooks."""

__all__ = ["reader", "workbooks", "writer"]
