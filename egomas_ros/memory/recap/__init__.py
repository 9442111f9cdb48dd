"""What every recap shares: the dangers of a span, what else stood out, and how it is quoted."""

__all__ = [
    "alerted",
    "dangers",
    "excerpts",
    "highlights",
    "incidents",
    "mishaps",
    "remarks",
    "standouts",
    "visits",
]
