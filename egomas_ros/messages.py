"""Records to and from ROS messages, those of rclpy and those of rosbags alike."""

import json
import struct
from collections.abc import Callable, Mapping
from dataclasses import asdict, fields
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from egomas_ros.errors import InputError
from egomas_ros.looks import DESCRIBE, Look, Order, Report, Segment
from egomas_ros.records import (
    Event,
    Evidence,
    Gap,
    Heartbeat,
    Mark,
    Observation,
    Pose,
    Reply,
    Request,
    Value,
    encodable,
    printable,
)
from egomas_ros.times import LATEST, SECOND

# `make("std_msgs/msg/String", data="hi")` builds a message. It is given `bytes` for a uint8[].
Make = Callable[..., Any]

ODOMETRY, ESTIMATE = "nav_msgs/msg/Odometry", "geometry_msgs/msg/PoseWithCovarianceStamped"
# Best first: a pose on a map is a goal for Nav2, and odometry is not.
POSE_TYPES = (ESTIMATE, "geometry_msgs/msg/PoseStamped", ODOMETRY)
IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
# Other packages' messages of video or pictures, with their fields. Each begins with its stamp.
_PACKET = "std_msgs/Header header,int32 width,int32 height,string encoding,uint64 pts,uint8 flags"
_FOXGLOVE = "builtin_interfaces/Time timestamp,string frame_id,uint8[] data,string format"
PACKET_TYPES = {
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": f"{_PACKET},bool is_bigendian,uint8[] data",
    "depthai_ros_msgs/msg/FFMPEGPacket": f"{_PACKET},bool is_bigendian,uint8[] data",
    "foxglove_msgs/msg/CompressedVideo": _FOXGLOVE,
    "foxglove_msgs/msg/CompressedImage": _FOXGLOVE,
    "h264_msgs/msg/Packet": "std_msgs/Header header,int64 seq,uint8[] data",
}
CAMERA_TYPES = (*IMAGE_TYPES, *PACKET_TYPES)
LOOK_AGAIN = "egomas_ros/srv/LookAgain"
GET_FRAME = "egomas_ros/srv/GetFrame"

_MARKS = TypeAdapter(tuple[Mark, ...])
_VALUE: TypeAdapter[Value] = TypeAdapter(Value)
_REPLY_EXTRA = ("reason", "understood_as", "id")
_REQUEST_EXTRA = {"previous", "door"}
_EVIDENCE_EXTRA = ("corrected", "original")
_EVENT_TIMES = ("start", "end", "window_start")
_ORDER_EXTRA = ("about", "aspect", "searched")
_EVENT_LISTS = ("who", "agents", "observation_ids")


def rosbags_maker(typestore: Any) -> Make:
    """Build the messages of a rosbags type store, in which this package's are registered."""

    def make(typename: str, /, **values: Any) -> Any:
        arrays = {k: np.frombuffer(v, np.uint8) for k, v in values.items() if isinstance(v, bytes)}
        return typestore.types[typename](**{**values, **arrays})

    return make


def time_message(make: Make, stamp: int) -> Any:
    """Make a `Time`."""
    sec, nanosec = divmod(min(max(stamp, 0), LATEST), SECOND)
    return make("builtin_interfaces/msg/Time", sec=sec, nanosec=nanosec)


def read_time(message: Any) -> int:
    """Read a `Time`."""
    return int(message.sec) * SECOND + int(message.nanosec)


def stamp_in(data: bytes) -> int:
    """Read the stamp of a serialised message that begins with a header, and nothing else of it."""
    if len(data) < 12:
        return 0
    sec, nanosec = struct.unpack_from("<II" if data[1] & 1 else ">II", data, 4)  # ROS 1's is so.
    return int(sec * SECOND + nanosec)


def header_message(make: Make, stamp: int, frame_id: str) -> Any:
    """Make a `Header`."""
    return make(
        "std_msgs/msg/Header", stamp=time_message(make, stamp), frame_id=encodable(frame_id)
    )


def key_values(make: Make, values: Mapping[str, object]) -> list[Any]:
    """Make a `KeyValue[]`."""
    pairs = ((encodable(key), encodable(str(value))) for key, value in values.items())
    return [make("diagnostic_msgs/msg/KeyValue", key=key, value=value) for key, value in pairs]


def _read_extra(message: Any) -> dict[str, str]:
    return {pair.key: pair.value for pair in message.extra}


def _poses(make: Make, pose: Pose | None, stamp: int) -> list[Any]:
    if pose is None:
        return []
    point = make("geometry_msgs/msg/Point", **{k: float(getattr(pose, k)) for k in "xyz"})
    turn = make(
        "geometry_msgs/msg/Quaternion", **{k: float(getattr(pose, f"q{k}")) for k in "xyzw"}
    )
    placed = make("geometry_msgs/msg/Pose", position=point, orientation=turn)
    header = header_message(make, stamp, pose.frame_id)
    return [make("geometry_msgs/msg/PoseStamped", header=header, pose=placed)]


def read_transform(parent: str, transform: Any) -> Pose:
    """Read a `Transform` message as its child's pose in the parent frame."""
    at, turn = transform.translation, transform.rotation
    return Pose(parent.lstrip("/"), at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w)


def read_pose(message: Any) -> Pose:
    """Read a `PoseStamped`, a `PoseWithCovarianceStamped` or an `Odometry`."""
    placed = getattr(message.pose, "pose", message.pose)
    at, turn = placed.position, placed.orientation
    return Pose(message.header.frame_id, at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w)


def _read_pose(poses: Any) -> Pose | None:
    return next(map(read_pose, poses), None)


def _copy(record_type: Any, source: Any, **converted: Any) -> dict[str, Any]:
    """Take a record's fields from a record or a message: they have the same names."""
    names = (field.name for field in fields(record_type) if field.name not in converted)
    values = {name: getattr(source, name) for name in names}
    return {k: encodable(v) if isinstance(v, str) else v for k, v in values.items()} | converted


def _times(make: Make, record: Any, *keys: str) -> dict[str, Any]:
    return {key: time_message(make, getattr(record, key)) for key in keys}


def _read_times(message: Any, *keys: str) -> dict[str, int]:
    return {key: read_time(getattr(message, key)) for key in keys}


def observation_message(make: Make, observation: Observation) -> Any:
    """Make an `Observation`."""
    values = _copy(
        Observation,
        observation,
        **_times(make, observation, "start", "end"),
        pose=_poses(make, observation.pose, observation.start),
        extra=key_values(make, observation.extra),
    )
    return make("egomas_ros/msg/Observation", **values)


def read_observation(message: Any) -> Observation:
    """Read an `Observation`. It is not checked yet."""
    values = _copy(
        Observation,
        message,
        **_read_times(message, "start", "end"),
        pose=_read_pose(message.pose),
        thumbnail=bytes(message.thumbnail),
        extra=_read_extra(message),
    )
    return Observation(**values)


def heartbeat_message(make: Make, beat: Heartbeat) -> Any:
    """Make a `Heartbeat`."""
    values = _copy(Heartbeat, beat, **_times(make, beat, "stamp", "complete_until"))
    return make("egomas_ros/msg/Heartbeat", **values, extra=[])


def read_heartbeat(message: Any) -> Heartbeat:
    """Read a `Heartbeat`."""
    return Heartbeat(**_copy(Heartbeat, message, **_read_times(message, "stamp", "complete_until")))


def event_message(make: Make, event: Event) -> Any:
    """Make an `Event`."""
    lists = {key: list(getattr(event, key)) for key in _EVENT_LISTS}
    values = _copy(Event, event, **_times(make, event, *_EVENT_TIMES), **lists)
    return make("egomas_ros/msg/Event", **values, extra=[])


def read_event(message: Any) -> Event:
    """Read an `Event`."""
    lists = {key: tuple(getattr(message, key)) for key in _EVENT_LISTS}
    return Event(**_copy(Event, message, **_read_times(message, *_EVENT_TIMES), **lists))


def request_fields(make: Make, request: Request) -> dict[str, Any]:
    """Give the fields of an `AskTeam` request or an `Ask` goal."""
    added = {"previous": json.dumps(request.previous)} if request.previous else {}
    added |= {"door": request.door} if request.door else {}
    converted = {"time_limit": float(request.time_limit), "extra": key_values(make, added)}
    return request.model_dump(exclude=_REQUEST_EXTRA) | converted


def _read_previous(text: str) -> object:
    """Read a JSON list of questions, or one question as it is."""
    if not text.lstrip().startswith("["):
        return [text]
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError("previous: is not a JSON list of questions") from error


def read_request(message: Any) -> Request:
    """Read an `AskTeam` request or an `Ask` goal, or raise `InputError`."""
    given = {key: getattr(message, key) for key in Request.model_fields.keys() - _REQUEST_EXTRA}
    extra = _read_extra(message)
    previous = _read_previous(extra.get("previous", ""))
    return Request.read(given | {"previous": previous, "door": extra.get("door", "")})


def evidence_message(make: Make, evidence: Evidence) -> Any:
    """Make an `Evidence` message."""
    pose = _poses(make, evidence.pose, 0)  # Nav2 reads a zero stamp as "the latest transform".
    values = _copy(
        Evidence, evidence, score=float(evidence.score), matched=list(evidence.matched), pose=pose
    )
    marks = [asdict(mark) for mark in values.pop("marks")]  # The message has no field for them.
    noted = {key: text for key in _EVIDENCE_EXTRA if (text := values.pop(key))}
    extra = key_values(make, noted | ({"marks": json.dumps(marks)} if marks else {}))
    return make("egomas_ros/msg/Evidence", **values, extra=extra)


def _read_marks(message: Any) -> tuple[Mark, ...]:
    """An answer is worth having without marks that cannot be read."""
    try:
        return _MARKS.validate_json(_read_extra(message).get("marks", "[]"))
    except ValidationError:
        return ()


def read_evidence(message: Any) -> Evidence:
    """Read an `Evidence` message."""
    pose, score = _read_pose(message.pose), round(message.score, 6)
    lists = {"matched": tuple(message.matched), "marks": _read_marks(message)}
    noted = {key: _read_extra(message).get(key, "") for key in _EVIDENCE_EXTRA}
    return Evidence(**_copy(Evidence, message, pose=pose, score=score, **lists, **noted))


def reply_fields(make: Make, reply: Reply) -> dict[str, Any]:
    """Give the fields of an `AskTeam` response or an `Ask` result."""
    values = _copy(
        Reply,
        reply,
        choice=int(reply.choice),
        confidence=float(reply.confidence),
        gaps=[make("egomas_ros/msg/Gap", **_copy(Gap, gap), extra=[]) for gap in reply.gaps],
        evidence=[evidence_message(make, evidence) for evidence in reply.evidence],
    )
    # The message has no fields for these.
    added = {key: text for key in _REPLY_EXTRA if (text := printable(values.pop(key)))}
    if (value := values.pop("value")) is not None:
        added["value"] = json.dumps(value)
    return values | {"extra": key_values(make, added)}


def _read_value(text: str) -> Value:
    """An answer is worth having without a value of a kind that only a newer node knows."""
    try:
        return _VALUE.validate_json(text, strict=True)
    except ValidationError:
        return None


def read_reply(message: Any) -> Reply:
    """Read an `AskTeam` response or an `Ask` result."""
    extra = _read_extra(message)
    values = _copy(
        Reply,
        message,
        confidence=round(message.confidence, 6),  # It travelled as a float32.
        gaps=tuple(Gap(**_copy(Gap, gap)) for gap in message.gaps),
        evidence=tuple(map(read_evidence, message.evidence)),
        value=_read_value(extra.get("value", "null")),
        **{key: extra.get(key, "") for key in _REPLY_EXTRA},
    )
    return Reply(**values)


def order_fields(make: Make, order: Order) -> dict[str, Any]:
    """Give the fields of a `LookAgain` request."""
    segments = [
        make(
            "egomas_ros/msg/Segment",
            start=time_message(make, segment.since),
            end=time_message(make, max(segment.until, 1)),  # Zero would mean no end.
            query=segment.query,
            count=segment.count,
            frame=segment.frame,
        )
        for segment in order.segments
    ]
    lists = {"subjects": list(order.subjects), "seen": list(order.seen)}
    values = _copy(Order, order, segments=segments, time_limit=float(order.time_limit), **lists)
    added = {key: value for key in _ORDER_EXTRA if (value := values.pop(key))}
    return values | {"extra": key_values(make, added)}


def read_order(request: Any) -> Order:
    """Read a `LookAgain` request. It is not checked yet."""
    segments = (
        Segment(read_time(s.start), read_time(s.end) or LATEST, s.query, s.count or 1, s.frame)
        for s in request.segments
    )
    return Order(
        tuple(segments),
        request.task.strip().lower() or DESCRIBE,
        request.question.strip(),
        tuple(filter(None, map(str.strip, request.subjects))),
        tuple(request.seen),
        request.time_limit or Order.time_limit,
        request.read_only,
        **{key: value for key, value in _read_extra(request).items() if key in _ORDER_EXTRA},
    )


def _look_message(make: Make, look: Look) -> Any:
    values = _copy(Look, look, observation=observation_message(make, look.observation))
    return make("egomas_ros/msg/Look", **values)


def report_fields(make: Make, report: Report) -> dict[str, Any]:
    """Give the fields of a `LookAgain` response."""
    values = _copy(Report, report, looks=[_look_message(make, look) for look in report.looks])
    del values["away"]  # Only the base sets it.
    return values


def read_report(response: Any) -> Report:
    """Read a `LookAgain` response."""
    looks = tuple(
        Look(**_copy(Look, look, observation=read_observation(look.observation)))
        for look in response.looks
    )
    return Report(**_copy(Report, response, looks=looks, away=False))
