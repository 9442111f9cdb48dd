"""Records that a person has marked wrong or rewritten.

A wrong one leaves `observations`, and a rewritten one is stored there anew, under its id, with no
facts. So whatever reads observations follows by itself. The originals are in `corrections`.
"""

__all__ = ["applying", "arrivals", "changes", "table"]
