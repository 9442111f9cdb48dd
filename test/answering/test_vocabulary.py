"""The site's own words, on a memory that was filled without them."""

from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.console_site import NO_MODELS, served
from support.memories import merge, seen, writing

from egomas_ros.answering.timeline.matching import bounds
from egomas_ros.errors import InputError
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal.forget import Order, left_by_name, read_order
from egomas_ros.offline import Archive
from egomas_ros.records import Request
from egomas_ros.settings.team import Team, load_team
from egomas_ros.text.site_words import SiteWords

WORDS = {
    "Big Bertha": "hoist",
    "ward 3": "Rose Ward",
    "the Snug": "lounge",
    "store": "lounge",
    "Ada": "Nova",
    "Bo": "Sparky",
    "Maggie": "Mrs Hale",
    "zimmer": "walking frame",
}
TEAM = Team(models=NO_MODELS | {"plan": None}, vocabulary=WORDS)
LOG = """
    hoist  | Ada  | ward 3    | A blue hoist stands by the bed.
    puddle | Ada  | ward 3    | A puddle is on the floor.
    frame  | Ada  | lounge    | A walking frame lies on the floor.
    tea    | Ada  | lounge    | Mrs Hale: I would like some tea.
    knee   | Bo   | lounge    | Maggie: My knee hurts.
    fall   | Bo   | lounge    | Mrs Hale falls beside the sofa.
    broken | Bo   | store 2   | Big Bertha is broken.
    again  | Nova | Rose Ward | A puddle is on the floor.
    frames | Nova | store 2   | Two walking frames stand by the door.
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    with writing(tmp_path_factory.mktemp("words") / "m.db") as writer:
        for hour, line in enumerate(LOG.strip().splitlines()):
            key, agent, place, said = (part.strip() for part in line.split("|"))
            speaker, _, text = said.rpartition(": ")
            more = {"speaker": speaker, "kind": "speech" if speaker else "caption"}
            writer.add([seen(hour * 3600, text, agent, id=key, place=place, **more)])
        merge(writer)
    return writer.memory.path


@pytest.fixture(scope="module")
def archive(path):
    with closing(Archive(path, TEAM)) as opened:
        yield opened


@pytest.mark.parametrize(
    ("question", "value", "cited"),
    [
        ("Where is the hoist?", "store 2", "broken"),
        ("Where was BIG BERTHA first seen?", "Rose Ward", "hoist"),
        ("Is the hoist broken?", True, "broken"),
        ("Did anyone see a big-bertha in Ward 3?", True, "hoist"),
        ("How many times was there a puddle in ward 3?", 2, "again"),
        ("How many zimmers are in store 2?", 2, "frames"),
        ("Where was a zimmer first seen in the Snug?", "lounge", "frame"),
        ("What colour is Big Bertha?", "blue", "hoist"),
        ("Did Maggie fall?", True, "fall"),
        ("What did Mrs Hale say?", "My knee hurts.", "knee"),
        ("What did Maggie say about tea?", "I would like some tea.", "tea"),
        ("Did Nova see a blue hoist?", True, "hoist"),
        ("Did Ada see two walking frames?", True, "frames"),
        ("Where did Sparky last see Maggie?", "lounge", "fall"),
    ],
)
def test_either_name_finds_what_was_stored_under_either(archive, question, value, cited):
    reply = archive.ask(Request(question=question))
    assert (reply.value, reply.evidence[0].id) == (value, cited)
    assert ", where “" in reply.understood_as


def test_also_among_too_many_records_to_read(archive, monkeypatch):
    monkeypatch.setattr(bounds, "MANY", 0)
    assert archive.ask(Request(question="How many times was there a puddle in ward 3?")).value == 2


@pytest.mark.parametrize("method", ["timeline", "bm25"])
def test_search_and_the_agents_option(archive, method):
    def found(**more):
        return {e.id for e in archive.search(Request(question="hoist", method=method, **more), 2)}

    assert found() == {"hoist", "broken"}
    assert "broken" in found(agents=["sparky"]) - found(agents=["Ada"])


def test_the_consoles_filters(path):
    with served(path, vocabulary=WORDS) as console:

        def listed(**filters):
            return [o["id"] for o in console.get("observations", **filters).json["observations"]]

        assert listed(words="hoist") == listed(words="big berthas") == ["hoist", "broken"]
        assert listed(place="ward 3") == listed(place="Rose Ward") == ["hoist", "puddle", "again"]
        assert listed(agent="Ada", words="puddle") == ["puddle", "again"]
        timeline = console.get("timeline", agent="Ada", place="ward 3").json
        assert [lane["agent"] for lane in timeline["lanes"]] == ["Nova"]
        assert [event["where"] for event in timeline["events"]] == ["Rose Ward"] * 3


def test_forgetting_goes_by_the_stored_name_and_says_what_stays(path):
    with closing(Memory(path)) as memory:
        order = Order(["Ada"], ["Rose Ward"])
        assert read_order(order, memory, TEAM).agents == ("Ada",)
        assert read_order(order, memory, TEAM, by_any_name=True).agents == ("Ada", "Nova")
        assert left_by_name(order, memory, TEAM).endswith(": Nova, ward 3")
        with pytest.raises(InputError, match="'snug' is stored as lounge"):
            read_order(Order(places=["snug"]), memory, TEAM)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Is Big Bertha's strap torn?", "Is the hoist's strap torn?"),
        ("Two Big Berthas", "Two hoists"),
        ("Was the old Big Bertha there?", "Was the old hoist there?"),
        ("a wheelie", "an ash bin"),
        ("the wheelies", "the ash bins"),
        ("Will Will come? I will.", "Will Mr Gray come? I will."),
        ("It was big. Bertha, big, Bertha", "It was big. Bertha, big, Bertha"),
    ],
)
def test_a_name_is_put_in_with_its_grammar(text, wanted):
    site = SiteWords({"Big Bertha": "hoist", "wheelie": "ash bin", "Will": "Mr Gray"})
    for use in reversed(site.uses(text)):
        text = use.replaced(text, site.meant(use.name))
    assert text == wanted


@given(st.lists(st.sampled_from(["big", "Bertha", "'s", " ", "-", "s", "İ", "梯", "the", "\n"])))
def test_uses_lie_apart_and_inside_any_text(parts):
    text = "".join(parts)
    uses = SiteWords({"Big Bertha": "梯", "Bertha": "梯"}).uses(text)
    edges = [0, *(edge for use in uses for edge in (use.start, use.end)), len(text)]
    assert edges == sorted(edges)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("{a1: b1, b1: c1, C1: A1}", "goes round in a circle"),
        ("{hoist: Hoist}", "goes round in a circle"),
        ("{Bertha: hoist, BERTHA: lift}", "two meanings"),
        ("{'?': hoist}", "is no name"),
        ("{Bertha: [hoist]}", "needs text"),
        ("[Bertha]", "key: value"),
        (f"{{{'x' * 81}: hoist}}", "too long"),
        (str({f"n{n}": "hoist" for n in range(12)}), "too many names"),
        (str({f"n{n}": n for n in range(1001)}), "at most 1,000"),
    ],
    ids=range(9),
)
def test_a_senseless_vocabulary_is_refused(tmp_path, written, cause):
    (file := tmp_path / "team.yaml").write_text(f"vocabulary: {written}")
    with pytest.raises(InputError, match=f"vocabulary.*{cause}"):
        load_team(file)


def test_a_record_is_read_in_the_questions_words(tmp_path):
    with writing(tmp_path / "m.db") as writer:
        writer.add([seen(0, "Big Bertha is yellow."), seen(60, "The hoist is parked.")])
    for entries in ({"Big Bertha": "hoist"}, {"hoist": "Big Bertha"}):
        team = Team(models=TEAM.models, vocabulary=entries)
        with closing(Archive(tmp_path / "m.db", team)) as opened:
            for name in ("the hoist", "Big Bertha"):
                assert opened.ask(Request(question=f"What colour is {name}?")).value == "yellow"
    assert team.words.as_in("Big Bertha is by Bo.", "Is a hoist here?") == "the hoist is by Bo."
