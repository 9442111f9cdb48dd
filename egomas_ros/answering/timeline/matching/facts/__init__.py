"""Finds what a question seeks among the facts."""

__all__ = ["crowds", "finder", "fitting", "picking", "sightings"]
