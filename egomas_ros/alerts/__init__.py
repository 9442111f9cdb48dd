"""Holds new observations against the watches, raises alerts, and tells of them."""

__all__ = ["changes", "checking", "notifying", "showing", "trying", "watchman"]
