"""The names, QoS and message factory that the nodes and their clients agree on."""

import array
import functools
import importlib
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile

# In the team's namespace.
ASK_SERVICE = "ask_team"
ASK_ACTION = "ask"
STORE = "egomas/store"
HEARTBEATS = "egomas/heartbeats"
EVENTS = "egomas/events"
MARKERS = "egomas/evidence"
FORGET = "egomas/forget"
WATCHES = "egomas/watches"
ALERTS = "egomas/alerts"
CORRECT = "egomas/correct"

# In a robot's namespace.
OBSERVATIONS = "observations"
NOTES = "notes"
CAMERAS = "cameras"  # Each image topic under this is a further camera.
END_OF_INPUT = "end_of_input"
PAUSE = "pause"
LOOK_AGAIN = "look_again"
GET_FRAME = "get_frame"

TEXT_DEPTH = 1000
FRAME_DEPTH = 10

# A service's default depth of 10 silently drops requests when many call at once.
DEEP = QoSProfile(depth=TEXT_DEPTH)
LATCHED = QoSProfile(depth=TEXT_DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@functools.cache
def interface(typename: str) -> Any:
    """Import an interface by a name like `std_msgs/msg/String`."""
    module, _, name = typename.rpartition("/")
    return getattr(importlib.import_module(module.replace("/", ".")), name)


def make(typename: str, /, **values: Any) -> Any:
    """Build an rclpy message, for `egomas_ros.messages`."""
    # rclpy checks any other sequence byte by byte.
    arrays = {k: array.array("B", v) for k, v in values.items() if isinstance(v, bytes)}
    return interface(typename)(**{**values, **arrays})


def join(*names: str) -> str:
    """Make an absolute name from a namespace and the names under it."""
    return "/" + "/".join(name.strip("/") for name in names if name.strip("/"))
