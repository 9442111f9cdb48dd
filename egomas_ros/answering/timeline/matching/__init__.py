"""Finds the observations that mention a clause, and groups them into incidents."""

__all__ = ["incidents", "literal", "mentions"]
