"""Reads the time words of a question, as people say them, in the team's time zone.

`short_forms`, `dates` and `clocks` decide what is a time, and write it in one of the few forms
of `patterns`. `phrases` takes those out of the question, and `spans` says when they are.
"""

from egomas_ros.answering.english.time_words.clocks import clock_time
from egomas_ros.answering.english.time_words.phrases import Period, read_period

__all__ = ["Period", "clock_time", "read_period"]
