"""The checks of `egomas doctor`."""

__all__ = ["finding", "graph", "machine", "models"]
