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
    ("02 14:20", "quay", "The east hatch is locked."),
    ("02 14:21", "quay", "The west hatch is unlocked."),
    ("02 14:22", "quay", "The top hatch is locked."),
    ("02 15:00", "quay", "A buoy lies by the steps."),
    ("02 15:20", "quay", "The buoy is gone."),
    ("02 15:50", "quay", "A buoy lies by the steps."),
    ("01 22:00", "cafe", "The shutter is open."),
    ("02 03:00", "cafe", "The shutter is closed."),
    ("01 09:00", "quay", "A porter trips on the ramp."),
    ("02 16:00", "quay", "A girl trips on the kerb."),
    ("02 16:30", "cafe", "A man trips by the till."),
]


@pytest.fixture
def site(own_terminal):
    for when, place, text in RECORDS:
        start = own_terminal.memory.calendar.parse(f"2026-06-{when.replace(' ', 'T')}")
        own_terminal.writer.add([Observation("Tern", start, start, text, place=place)])
    own_terminal.add("02 14:00", "Tern", "cafe", "cook: Somebody told me there was a hornet nest.")
    own_terminal.add("02 14:10", "Tern", "cafe", "electrician: The quiz has moved to Friday.")
    own_terminal.add("02 14:15", "Tern", "cafe", "cook: Nobody is scalded.")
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
        ("Did the electrician say the quiz has not moved?", "Not observed"),
        ("Was anyone scalded?", "No"),
        ("Are all the hatches locked?", "No"),
        ("Is any hatch unlocked?", "Yes"),
        ("Is the buoy gone?", "No"),
        ("Has the dredger gone?", "Yes"),
        ("How long was the buoy gone?", "30 minutes"),
        ("How long was the shutter open today?", "3 hours"),
        ("How long was the shutter open yesterday?", "2 hours"),
        ("Was the shutter closed from 1am to 5am?", "No"),
        ("Is the shutter no longer open?", "Yes"),
        ("Were there more trips than yesterday?", "Yes, 2"),
        ("Were there more trips today or yesterday?", "Today, 2"),
        ("What happened on the quay tuesday 14 to 15", "2026-06-02 14:2"),
        ("Were there more trips today than usual?", "Not understood"),
        ("Which days did the dredger not come?", "Not understood"),
        ("Was the quay not checked today?", "No"),
        ("Did Tern visit the quay and the waiting hall since 4pm?", "No"),
    ]:
        assert (question, site.ask(question).answer[: len(lead)]) == (question, lead)
