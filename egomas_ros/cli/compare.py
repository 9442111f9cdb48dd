"""`egomas compare`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from egomas_ros.cli._options import AsJson
from egomas_ros.cli._tables import print_table
from egomas_ros.text.terminal import remark, say


def command(
    first: Annotated[Path, typer.Argument(help="A METHOD.jsonl that `egomas eval` wrote.")],
    second: Annotated[Path, typer.Argument(help="Another, tested against the first.")],
    as_json: AsJson = False,
) -> None:
    """Test whether one run of `egomas eval` is better than another, question by question."""
    from egomas_ros.evaluation.reporting.summary import compare
    from egomas_ros.evaluation.reporting.tables import differences_table
    from egomas_ros.evaluation.results import read_results

    runs = read_results(first), read_results(second)
    differences = compare(*runs)
    if unpaired := len({result.id for result in runs[0]} ^ {result.id for result in runs[1]}):
        remark(f"Left out, as they are in one run only: {unpaired} questions.")
    for path, run in zip((first, second), runs, strict=True):
        if failed := sum(result.outcome == "failed" for result in run):
            remark(
                f"{path}: {failed} of {len(run)} questions failed, and score nothing here. "
                "The same `egomas eval` asks them again.",
            )
    if as_json:
        say(json.dumps({"differences": [asdict(difference) for difference in differences]}))
        return
    say(f"A: {first}", f"B: {second}", "")
    for measure in dict.fromkeys(difference.measure for difference in differences):
        print_table(differences_table([d for d in differences if d.measure == measure]))
