"""On the base station: the store, its windows and events, and the search index."""

__all__ = [
    "backup", "clocks", "events", "fact_search", "gaps", "index", "latest", "lock", "maintenance",
    "overview", "reader", "removal", "selection", "stays", "writer",
]  # fmt: skip
