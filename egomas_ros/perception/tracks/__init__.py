"""Follows things and people from frame to frame, and tells what changed."""

__all__ = ["follower", "motion", "tracker"]
