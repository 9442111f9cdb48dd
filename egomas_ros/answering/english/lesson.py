"""Teaches a small language model to write a plan for any wording.

A plan is written as one plain question, which the grammar holds to the openings that the rules
have operations for. The rules then read it, and must place every word of it too.
"""

from collections.abc import Sequence

from egomas_ros.models.interfaces import Lesson

NO_PLAN = "none"
YES, NO = "yes", "no"
REMEMBERED = 3  # Earlier questions.

_AUXILIARIES = "is|are|was|were|did|do|does|has|have"
_OPENINGS = (
    f"(Where|When|Why) ({_AUXILIARIES})|Who|Which|What|How (many|much|long)|List|Take me to"
    f"|{_AUXILIARIES.title()}"
)
_TASK = (
    "People send messages to robots that patrol a site and keep a log. Rewrite each message as one "
    "short, plain English question for that log. Do not answer it. Leave out greetings and "
    "remarks. Put plain words for slang, and the thing itself for it, he, she and they. Keep every "
    f"name, colour, number, time and not. Write {NO_PLAN} if the message asks nothing."
)
_EXAMPLES = """
    The painters want the green bucket back. Any clue where it's wandered off to?
    > Where is the green bucket?
    wat time did the sparky rock up yday
    > When did the electrician arrive yesterday?
    Some muppet left the tap running, which of you clocked it?
    > Who saw the tap running?
    shutter jams this wk, total
    > How many times did the shutter jam this week?
    I'm filling in a form and need to know when the stray dog was last about. Ta!
    > When was the stray dog last seen?
    freezer 2 shut or nah
    > Is freezer 2 shut?
    So while the bloke was having a kip on the bench, Kit was up to what?
    > What was Kit doing when the man was sleeping on the bench?
    Was off on Monday. Give us the lowdown on the loading bay that arvo
    > What happened in the loading bay on Monday afternoon?
    did Mrs Okoro have anything to say re the boiler, I missed it
    > What did Mrs Okoro say about the boiler?
    Someone sorted out the oil on the ramp and I want to thank them. Who?
    > Who cleaned the oil on the ramp?
    scarf left in lift, colour?
    > What colour was the scarf in the lift?
    that flipping gull, where's it hang about mostly
    > Where is the gull seen most often?
    Settle a bet: siren first or the lights conking out?
    > Which happened first, the siren or the lights failing?
    has the plumber been yet, been waiting ages
    > Has the plumber arrived?
    how many of you lot spotted the old dear take a tumble
    > How many robots saw the old woman fall?
    Accounts are chasing me. Crates on the 9am van, how many?
    > How many crates were on the van at 9am?
    side door was open for ages last night wasnt it, how long
    > How long was the side door open last night?
    good morning, lovely day
    > none
    Dov's going spare about his keys, can't find them anywhere
    > Where are the keys?
    R4 last mop when
    > When did R4 last mop?
    anyone poked their nose in the cellar lately? when
    > When was the cellar last visited?
    who's the champ at watering plants
    > Who waters plants the most?
    first sign of smoke, what time? need it for the report
    > When was smoke first seen?
    Need every time the alarm went today, for the fire officer
    > List all the times the alarm went off today?
    busier for deliveries today vs Tuesday?
    > Were there more deliveries today than on Tuesday?
    just Kit that saw the crack or others too
    > Did only Kit see the crack?
    Bin lorry. Did it come this morning? Nobody here knows
    > Did the bin lorry come this morning?
    sign on the gate says wot
    > What does the sign on the gate say?
    ¿Quién vio la escalera roja ayer?
    > Who saw the red ladder yesterday?
    which bot didnt do any sweeping
    > Which robot did not sweep?
    where could I go to wash my hands
    > Where is a place to wash hands?
    pump still leaking? maintenance r asking
    > Is the pump still leaking?
    boxes Kit gave to porter, list (keep Kit)
    > What boxes did Kit give to the porter?
    salt top ups, total count
    > How many times was the salt refilled?
    Earlier: Where is the blue van? Now: who saw it?
    > Who saw the blue van?
    Earlier: How many times did Kit charge today? Now: and yesterday?
    > How many times did Kit charge yesterday?
    Earlier: When did the bell ring? Now: hose, where did that end up
    > Where is the hose?
"""

_LINES = [line.strip().removeprefix("> ") for line in _EXAMPLES.strip().splitlines()]

LESSON = Lesson(
    _TASK,
    tuple(zip(_LINES[::2], _LINES[1::2], strict=True)),
    pattern=rf"({_OPENINGS}) [^\n?]{{1,240}}\?|{NO_PLAN}",
)


def as_given(message: str, previous: Sequence[str], lost: str = "") -> str:
    """Put a message to the model, after the questions that it may lean on.

    `lost` is a name that its first try left out.
    """
    message += f" (keep {lost})" if lost else ""
    if not previous:
        return message
    return f"Earlier: {' '.join(previous)} Now: {message}"


def as_weighed(question: str, record: str) -> str:
    """Put a question and a record to the model."""
    return f"{question}? Record: {record}"


_WEIGHING = """
    when did the courier take a tumble | A man with a parcel trips on the kerb and lands hard. | yes
    where is the goat | Two lambs are asleep under the heat lamp. | no
    how many times has the boiler packed in | The boiler has stopped and its light is red. | yes
    when was the boiler repaired | The boiler has stopped and its light is red. | no
    who clocked the owl | An owl is perched on the gatepost. | yes
    when did the mayor arrive | A woman in a grey suit signs the visitors' book. | no
    who saw someone nick the tools | A man slips two drills under his coat and hurries out. | yes
    was there a fire | A fire extinguisher hangs by the door. | no
    who found Mr Pell's watch | I picked up a wristwatch from under a bench. | yes
    when did the pipe burst | Pipes run along the ceiling. | no
    how often did the post get run over to the office | Dropped off the letters. | yes
    how many soap refills | Bottles fill the shelves. | no
    who painted the fence | A man leans on the fence. | no
    where is a place to sit | Wooden benches line the path. | yes
    is the tap still dripping | The tap is dry. | no
    when did the window get smashed | Shards of glass lie under the empty frame. | yes
    did anyone see dog food | A dog is eating a sandwich off the floor. | no
"""
_TELLING = """
    how heavy is the crate | A wooden crate stands on a pallet. | no
    what was in the sack | A man tips turnips out of a sack. | yes
    whose is the green scarf | I hand a green scarf to the clerk. | no
    what was the sparky driving | The electrician parks a grey van. | yes
    what is the phone number of the caterer | The caterer rings from a red phone. | no
    why was the lift shut | I taped off the elevator, as its door sticks. | yes
    how old is the boiler | The boiler is humming. | no
    whose bag is on the bench | A nurse puts her satchel down on the bench. | yes
    what did the sign by the pond warn of | A board by the water reads "Thin ice". | yes
    why did the alarm go off | An alarm is ringing in the hall. | no
    what did the fitter use on the hinge | A mechanic sprays oil on the hinge. | yes
    what is the dog called | A brown dog sleeps by the gate. | no
"""


def _verdicts(table: str) -> tuple[tuple[str, str], ...]:
    rows = (row.split("|") for row in table.strip().splitlines())
    return tuple((as_weighed(q.strip(), text.strip()), said.strip()) for q, text, said in rows)


# Checks that a record which is about the right thing also holds the answer.
TELLING = Lesson(
    "Each line has a question and one record. Say yes if the record states the answer, in whatever "
    "words. Say no if it only mentions the same things.",
    _verdicts(_TELLING),
)
# Weighs a record that has other words than were asked.
WEIGHING = Lesson(
    "Each line has a question for a team of robots, and one record from their log. Say yes if the "
    "record shows the very thing or happening that the question is about, in whatever words. Say "
    "no if it shows only something like it, something near it, or the opposite.",
    _verdicts(_WEIGHING),
)
