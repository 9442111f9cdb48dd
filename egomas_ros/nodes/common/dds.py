"""Sets DDS up: a free domain, and room for raw frames. Importing this needs no ROS."""

import os
import random
import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from egomas_ros.errors import UnavailableError

_DOMAINS = range(30, 100)  # Clear of the numbers that people pick first, and of ephemeral ports.
BUFFER = 16 * 2**20

# A driver writes a frame into its own shared memory, which by default is smaller than the frame.
# We cannot change that, but we can ask for UDP instead, with as large a buffer as Linux allows.
_PROFILE = """\
<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>egomas_udp</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>{buffer}</receiveBufferSize>
      {limits}
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="egomas_captioner" is_default_profile="true">
    <rtps>
      <defaultUnicastLocatorList><locator><udpv4/></locator></defaultUnicastLocatorList>
      <userTransports><transport_id>egomas_udp</transport_id></userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
"""
_THIS_MACHINE = (
    "<maxInitialPeersRange>32</maxInitialPeersRange>"
    "<interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>"
)
_VARIABLES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")
_OWN_SET_UP = (*_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS", "ROS_DISCOVERY_SERVER")
_IN_WORKING_FOLDER = ("DEFAULT_FASTDDS_PROFILES.xml", "DEFAULT_FASTRTPS_PROFILES.xml")
_OLD_NAME = ("humble", "iron", "jazzy")


def _is_free(domain: int) -> bool:
    # DDS gives a domain's participants every second port from this one.
    first = 7410 + 250 * domain
    try:
        for port in range(first, first + 40, 2):
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
                probe.bind(("127.0.0.1", port))
    except OSError:
        return False
    return True


def private_domain() -> dict[str, str]:
    """Give the environment that keeps nodes on this machine, on a domain of their own."""
    for domain in random.sample(_DOMAINS, len(_DOMAINS)):
        if _is_free(domain):
            return {
                "ROS_DOMAIN_ID": str(domain),
                "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
                "ROS_LOCALHOST_ONLY": "1",  # Humble knows only this one.
                "ROS_STATIC_PEERS": "",
                "ROS_DISCOVERY_SERVER": "",
            }
    raise UnavailableError("every ROS domain from 30 to 99 is in use on this machine")


def profile() -> str:
    """Give the profile, or nothing where the user has set Fast DDS up or fenced it in by peers."""
    if any(map(os.getenv, _OWN_SET_UP)) or any(Path(name).exists() for name in _IN_WORKING_FOLDER):
        return ""
    humble = os.getenv("ROS_DISTRO") == "humble"  # It knows neither ranges nor peers.
    reach = "" if humble else os.getenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "")
    local = os.getenv("ROS_LOCALHOST_ONLY") == "1" or reach not in ("", "SUBNET", "SYSTEM_DEFAULT")
    if reach == "OFF" or (local and os.getenv("ROS_STATIC_PEERS")):
        return ""
    return _PROFILE.format(buffer=BUFFER, limits=_THIS_MACHINE if local else "")


@contextmanager
def profile_for_frames() -> Iterator[None]:
    """Use our profile for the nodes of this process. Its first node must be made inside."""
    if not (text := profile()):
        yield
        return
    variable = _VARIABLES[os.getenv("ROS_DISTRO") in _OLD_NAME]
    with ExitStack() as stack:
        for parent in (None, "/dev/shm"):  # The disk may be full or read-only.
            with suppress(OSError):
                made = tempfile.TemporaryDirectory(prefix="egomas-", dir=parent)
                (path := Path(stack.enter_context(made), "fastdds.xml")).write_text(text)
                os.environ[variable] = str(path)
                stack.callback(os.environ.pop, variable)
                break
        yield


def buffer_problem(frame_bytes: int = 640 * 480 * 3) -> str:
    """Say what to do if Linux allows no buffer that holds a raw best-effort frame."""
    with suppress(OSError, ValueError):
        if int(Path("/proc/sys/net/core/rmem_max").read_text()) < frame_bytes:
            return (
                "raw best-effort frames are lost in a small socket buffer: "
                f"run `sudo sysctl -w net.core.rmem_max={BUFFER}`, then start again"
            )
    return ""
