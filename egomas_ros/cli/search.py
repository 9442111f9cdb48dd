"""`egomas search`."""

import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from typing import Annotated, Any

import typer

from egomas_ros.cli import _asking
from egomas_ros.cli._batch import run_batch
from egomas_ros.cli._options import AsJson, MemoryFile, TeamFile, option
from egomas_ros.cli._replies import print_evidence
from egomas_ros.records import MAX_EVIDENCE, Evidence, Reply, Request
from egomas_ros.settings.team import load_team
from egomas_ros.text.terminal import say


def command(
    context: typer.Context,
    memory: MemoryFile,
    question: _asking.Question = None,
    batch: _asking.Batch = None,
    top: Annotated[
        int, option("N", "The most observations to give.", min=1, max=MAX_EVIDENCE)
    ] = 20,
    options: _asking.Choices = None,
    agents: _asking.Agents = None,
    since: _asking.Since = "",
    until: _asking.Until = "",
    now: _asking.Now = "",
    method: _asking.MethodName = "",
    time_limit: _asking.TimeLimit = 0,
    team: TeamFile = None,
    as_json: AsJson = False,
) -> None:
    """Find the evidence for a question, best first, without answering it."""
    from egomas_ros.offline import Archive

    flags = _asking.request_flags(context.params)
    with closing(Archive(memory, load_team(team))) as archive:
        archive.method(method)  # An unknown one is refused before a batch is read.
        if batch:
            run_batch(batch, flags, lambda r: _found(archive.search(r, top)), _refused)
            return
        evidence = archive.search(Request.read(flags), top)
    if as_json:
        say(json.dumps(_found(evidence)))
    elif evidence:
        print_evidence(evidence)
    else:
        say("Nothing matches.")


def _found(evidence: Sequence[Evidence]) -> dict[str, Any]:
    status = "answered" if evidence else "not_observed"
    return {"evidence": [asdict(seen) for seen in evidence], "status": status}


def _refused(reply: Reply) -> dict[str, Any]:
    return {"evidence": [], "status": reply.status, "explanation": reply.answer}
