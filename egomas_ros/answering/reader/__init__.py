"""Numbers records, asks a model about them, and checks its citations."""

__all__ = ["prompt", "reading", "schemas"]
