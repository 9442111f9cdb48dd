"""Tells a camera's stamp that can be a time of day from one that cannot."""

from egomas_ros.times import LATEST, SECOND

# 2005. A clock that says less counts from boot, or from a simulation's start, or was never set.
FIRST_DATE = 1_104_537_600 * SECOND
_FROZEN = SECOND


def is_date(stamp: int) -> bool:
    """Tell whether a clock that was set may have given this time."""
    return FIRST_DATE <= stamp <= LATEST


class FreezeWatch:
    """Notices a driver that gives every frame the same stamp."""

    def __init__(self) -> None:
        self._stamp = self._since = 0

    def is_frozen(self, stamp: int, arrived: int) -> bool:
        """Take the next frame's stamp, and the time when it came."""
        if stamp != self._stamp:
            self._stamp, self._since = stamp, arrived
        return stamp > 0 and arrived - self._since > _FROZEN


class LiveStamps:
    """Gives a live camera's frames the robot's time where their own cannot be right."""

    def __init__(self) -> None:
        self.doubt = ""
        self._watch = FreezeWatch()
        self._poses_agree = False

    def time(self, stamp: int, now: int, *, has_pose: bool) -> int:
        """Give a frame's time. If it `has_pose` at its stamp, the poses go by its clock."""
        fault = ""
        if self._watch.is_frozen(stamp, now):
            fault = "have stopped"
        elif stamp > LATEST or (0 < stamp < FIRST_DATE and is_date(now)):
            fault = "are past 2038" if stamp > LATEST else "count from boot or a simulation's start"
            self._poses_agree |= has_pose and stamp <= LATEST
            if self._poses_agree:  # Another time would cost every frame its place.
                self.doubt = (
                    f"the camera's and the poses' stamps {fault}, so records have no true date; "
                    "have the drivers stamp by ROS time, or set use_sim_time"
                )
                return stamp
        self.doubt = fault and f"the camera's stamps {fault}, so frames get the robot's time"
        return now if fault or stamp <= 0 else stamp
