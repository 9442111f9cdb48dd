"""A run's figures, tables and report."""

__all__ = ["report", "summary", "tables"]
