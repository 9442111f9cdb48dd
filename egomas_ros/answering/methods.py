"""The answering methods by name. Each is imported when it is first asked for."""

from collections.abc import Callable, Sequence
from functools import partial

from egomas_ros.answering.inquiry import Method, Resources
from egomas_ros.errors import InputError
from egomas_ros.records import Observation

_PAPER = (
    *("egomas", "bm25", "all-captions", "frames", "blind", "shared-only", "agents-only"),
    *("dense", "dense-flat", "chunks", "summaries", "triplets", "graph"),
)


def _timeline(resources: Resources) -> Method:
    from egomas_ros.answering.looking.fallback import SecondLook

    return SecondLook(resources)


def _videoagent(resources: Resources) -> Method:
    from egomas_ros.answering.looking.videoagent import VideoAgent

    return VideoAgent(resources)


def _from_paper(name: str, resources: Resources) -> Method:
    from egomas_ros.answering.paper.variants import VARIANTS

    return VARIANTS[name](resources)


def oracle(evidence: Sequence[Sequence[Observation]], resources: Resources) -> Method:
    """Make the method for one question that is told the records of each of its gold windows."""
    from egomas_ros.answering.paper.baselines import Oracle

    return Oracle(resources, evidence, "The labels gave the evidence.")


METHODS: dict[str, Callable[[Resources], Method]] = {
    "timeline": _timeline,
    "videoagent": _videoagent,
    **{name: partial(_from_paper, name) for name in _PAPER},
}


def check_setting(method: str, origin: str = "") -> None:
    """Refuse an unknown `answering.method`. `origin` leads the message."""
    if method not in METHODS:
        raise InputError(f"{origin}answering.method: {method!r} is not one of {', '.join(METHODS)}")
