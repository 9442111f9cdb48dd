"""Writes one agent's rosbag2 bag."""

from collections.abc import Iterable
from pathlib import Path
from typing import Final

from rosbags.rosbag2 import StoragePlugin, Writer

from egomas_ros.messages import header_message, observation_message, rosbags_maker
from egomas_ros.recordings.bags import types
from egomas_ros.recordings.bags.types import COMPRESSED_IMAGE, OBSERVATION, typestore
from egomas_ros.records import Observation
from egomas_ros.settings.robots import ros_name

STORAGES = {"sqlite3": StoragePlugin.SQLITE3, "mcap": StoragePlugin.MCAP}

Message = tuple[int, str, bytes]  # Record time, type and CDR bytes.

_TOPICS = {COMPRESSED_IMAGE: "camera/image_raw/compressed", OBSERVATION: "observations"}
_METADATA_VERSION: Final = 8  # Version 9 spells QoS in a way that Humble cannot read.


def pack_observation(observation: Observation) -> Message:
    """Serialize an observation, recorded at its start."""
    message = observation_message(rosbags_maker(typestore()), observation)
    return observation.start, OBSERVATION, bytes(typestore().serialize_cdr(message, OBSERVATION))


def pack_frame(stamp: int, jpeg: bytes) -> Message:
    """Serialize a JPEG frame, recorded at its stamp."""
    make = rosbags_maker(typestore())
    header = header_message(make, stamp, "camera")
    message = make(COMPRESSED_IMAGE, header=header, format="bgr8; jpeg compressed bgr8", data=jpeg)
    return stamp, COMPRESSED_IMAGE, bytes(typestore().serialize_cdr(message, COMPRESSED_IMAGE))


def write_bag(
    folder: Path, messages: Iterable[Message], *, agent: str, storage: str, notes: dict[str, str]
) -> dict[str, int]:
    """Write the messages under the agent's namespace, and count those of each type."""
    writer = Writer(folder, version=_METADATA_VERSION, storage_plugin=STORAGES[storage])
    custom = {types.FORMAT_KEY: str(types.FORMAT), types.AGENT_KEY: agent, **notes}
    for key, value in custom.items():
        writer.set_custom_data(key, value)
    connections, counts = {}, dict.fromkeys(_TOPICS, 0)
    with writer:
        for recorded, type_name, data in messages:
            if type_name not in connections:
                # With no QoS profile, Humble and Jazzy both play a topic as reliable and volatile.
                topic = f"/{ros_name(agent)}/{_TOPICS[type_name]}"
                connections[type_name] = writer.add_connection(
                    topic, type_name, typestore=typestore()
                )
            writer.write(connections[type_name], recorded, data)
            counts[type_name] += 1
    return counts
