"""On the base station: the store, its windows and events, and the search index."""

__all__ = [
    "alerts", "backup", "clocks", "corrections", "events", "fact_search", "gaps", "history",
    "index", "latest", "leads", "lock", "maintenance", "overview", "paging", "reader", "recap",
    "removal", "selection", "skews", "stays", "storing", "strays", "writer",
]  # fmt: skip
