"""The tables of watches, of the observations that match them, of alerts, and of who is yet to hear.

Only a match holds anything of a record, so an alert's words, time and place go with its matches.
"""

__all__ = ["reading", "removing", "writing"]
