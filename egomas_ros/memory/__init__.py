"""On the base station: the store, its windows and events, and the search index."""

__all__ = [
    "backup", "clocks", "events", "fact_search", "gaps", "index", "latest", "leads", "lock",
    "maintenance", "overview", "paging", "reader", "removal", "selection", "skews", "stays",
    "storing", "strays", "writer",
]  # fmt: skip
