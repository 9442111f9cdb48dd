"""Questions with options."""

__all__ = ["choosing", "support"]
