"""Tells which cameras' topics this machine can subscribe to. Importing this needs no ROS."""

from functools import cache
from importlib.util import find_spec

from egomas_ros.messages import CAMERA_TYPES, PACKET_TYPES


@cache
def why_unheard(topic: str, typename: str) -> str:
    """Say why no pictures can be had from a topic of that type, with the remedy, or nothing."""
    if typename not in CAMERA_TYPES or topic.endswith("/zstd"):
        kind = "zstd" if typename in CAMERA_TYPES else typename
        return (
            f"{topic} carries {kind}, not images that can be read; name a raw, compressed or "
            "H.264 topic, which image_transport's `republish` can make"
        )
    package = typename.partition("/")[0]
    # A folder of its sources is found too, and has no origin.
    if typename in PACKET_TYPES and not getattr(find_spec(package), "origin", None):
        return f"{topic} carries {typename}; install the ROS package {package} and start again"
    return ""
