"""Finds what a question seeks among the facts."""

__all__ = ["fitting", "sightings"]
