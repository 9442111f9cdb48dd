"""The EgoMAS paper's method and its comparisons, put together from shared parts."""

__all__ = ["baselines", "variants"]
