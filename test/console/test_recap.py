"""The recap of a long span."""

import pytest
from support.console_site import served
from support.memories import merge, seen, writing

FIRE, LLAMA = "There is a fire.", "A llama has wandered into the boiler room."


@pytest.mark.parametrize("is_merged", [True, False])
def test_what_one_robot_saw_is_told_among_much_that_many_saw(tmp_path, is_merged):
    routine = [
        seen(
            n * 200 + turn, f"A fire extinguisher hangs at stand {n % 9}.", agent, place=f"{n % 5}"
        )
        for n in range(600)
        for turn, agent in enumerate(["ada", "bo"])
    ]
    with writing(tmp_path / "m.db") as writer:
        for at in range(0, len(routine), 400):
            writer.add(routine[at : at + 400])
        writer.add([seen(9, FIRE, "cy"), seen(50_000, LLAMA, "cy"), seen(60_000, FIRE, "cy")])
        assert not is_merged or merge(writer)
    with served(tmp_path / "m.db") as console:
        parts = console.get("recap", since="2026-03-01", until="2026-03-31").json["parts"]
    told = [event["what"] for part in parts for event in part["highlights"]]
    assert (told.count(FIRE), told.count(LLAMA)) == (2, 1)
