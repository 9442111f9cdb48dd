"""Records that have a question's words, where one more word decides. No model is used."""

import pytest

from egomas_ros.records import Observation

RECORDS = [
    ("02 08:00", "quay", "I carry three nets in."),
    ("02 08:30", "quay", "I carry five nets out."),
    ("02 09:10", "cafe", "A cook drops a jug while a waiter stands beside her."),
    ("02 09:20", "cafe", "I switch on the urn."),
    ("02 09:40", "cafe", "I switch off the urn."),
    ("02 10:00", "quay", "I scrub weed off the slip."),
    ("02 10:10", "cafe", "I counted the tea caddies: seven."),
    ("02 10:20", "cafe", "I counted the tea caddies: four."),
    ("02 10:30", "cafe", "I closed the servery."),
    ("02 12:30", "cafe", "I reopened the servery."),
    ("02 12:40", "quay", "A brown pram stands by the wall."),
    ("02 12:50", "quay", "A pink pram stands by the steps."),
    ("02 13:00", "quay", "A pink wheel hangs on a grey stroller."),
    ("02 13:10", "cafe", "I stacked the saucers on shelf C."),
    ("02 13:20", "quay", "A dredger is moored."),
    ("02 13:30", "quay", "The dredger leaves the harbour."),
    ("02 13:40", "cafe", "All the skylights are closed."),
]


@pytest.fixture
def site(own_terminal):
    for when, place, text in RECORDS:
        start = own_terminal.memory.calendar.parse(f"2026-06-{when.replace(' ', 'T')}")
        own_terminal.writer.add([Observation("Tern", start, start, text, place=place)])
    own_terminal.add("02 14:00", "Tern", "cafe", "cook: Somebody told me there was a hornet nest.")
    own_terminal.add("02 14:10", "Tern", "cafe", "electrician: The quiz has moved to Friday.")
    return own_terminal


def test_the_word_that_decides_is_not_passed_over(site):
    for question, lead in [
        ("How many nets were carried out?", "5"),
        ("How many nets were carried in?", "3"),
        ("When did the waiter drop a jug?", "Not observed"),
        ("When did the cook drop a jug?", "2026-06-02 09:10"),
        ("Is the urn still running?", "No"),
        ("Who put the urn on this morning?", "Tern"),
        ("Who scrubbed the slip?", "Tern"),
        ("How many tea caddies are there?", "4"),
        ("Was the servery open at 11:30?", "No"),
        ("How long was the servery closed?", "2 hours"),
        ("When was the pink pram last seen?", "2026-06-02 12:50"),
        ("What colour are the prams?", "Grey, pink and brown"),
        ("Is the dredger still here?", "No"),
        ("Were all the skylights closed today?", "Yes"),
        ("Was there a hornet nest?", "Not observed"),
        ("When did the quiz move?", "Tern heard electrician say"),
        ("What did the sparky say about the quiz?", "Electrician said"),
    ]:
        assert (question, site.ask(question).answer[: len(lead)]) == (question, lead)
