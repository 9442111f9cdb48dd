"""What to say of a look that stopped early, and so shows nothing about the site."""

from collections.abc import Sequence

from egomas_ros.answering.inquiry import TOO_LATE, Finding, StoppedError
from egomas_ros.answering.looking.session import LookSession
from egomas_ros.records import UNFINISHED
from egomas_ros.text.words import listed

_MOST_NAMED = 3


def unfinished(finding: Finding, session: LookSession, behind: Sequence[str]) -> Finding:
    """Say that looking stopped early, or raise `StoppedError` if the question's limit stopped it.

    `behind` names those who left their share undone. A best guess among options is kept.
    """
    if session.is_out_of_time and finding.reply.choice < 0:
        raise StoppedError(f"{TOO_LATE} {session.account()}")
    why = "the time for it ran out"
    if behind and session.has_time:
        who = listed(behind) if len(behind) <= _MOST_NAMED else f"{len(behind)} robots"
        why = f"not all the frames of {who} could be looked at"
    return finding.refused(UNFINISHED, f"Could not finish looking: {why}.")
