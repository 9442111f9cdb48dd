"""Orders and reports to and from the `LookAgain` service."""

from __future__ import annotations

from typing import Any

from egomas_ros.messages import Make, observation_message, read_observation, read_time, time_message
from egomas_ros.perception.looks import DESCRIBE, Look, Order, Report, Segment
from egomas_ros.times import LATEST

LOOK_AGAIN = "egomas_ros/srv/LookAgain"
GET_FRAME = "egomas_ros/srv/GetFrame"


def order_fields(make: Make, order: Order) -> dict[str, Any]:
    """Give the fields of a request."""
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
    return {
        "segments": segments,
        "task": order.task,
        "question": order.question,
        "subjects": list(order.subjects),
        "seen": list(order.seen),
        "time_limit": float(order.time_limit),
        "read_only": order.read_only,
    }


def read_order(request: Any) -> Order:
    """Read a request. It is not checked yet."""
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
    )


def report_fields(make: Make, report: Report) -> dict[str, Any]:
    """Give the fields of a response."""
    looks = [
        make(
            "egomas_ros/msg/Look",
            segment=look.segment,
            observation=observation_message(make, look.observation),
            score=look.score,
            examined=look.examined,
            present=look.present,
            answer=look.answer,
        )
        for look in report.looks
    ]
    keys = ("frames", "frames_searched", "model", "problem")
    return {"looks": looks, **{key: getattr(report, key) for key in keys}}


def read_report(response: Any) -> Report:
    """Read a response."""
    looks = tuple(
        Look(m.segment, read_observation(m.observation), m.score, m.examined, m.present, m.answer)
        for m in response.looks
    )
    return Report(
        looks, response.frames, response.frames_searched, response.model, response.problem
    )
