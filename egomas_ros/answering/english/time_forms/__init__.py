"""The ways in which people write a time, for `time_words`.

`short_forms`, `dates` and `clocks` decide what is a time, and write it in one of the few forms
of `patterns`. `spans` says when those are.
"""

__all__ = ["clocks", "dates", "patterns", "shifts", "short_forms", "spans", "wording"]
