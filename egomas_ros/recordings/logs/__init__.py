"""Observation logs: JSON Lines, JSON and CSV."""
