"""Questions and their plans: the boundary between English and what computes an answer."""

import re
from datetime import date
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from egomas_ros.answering.english import normalise
from egomas_ros.answering.english.clauses import Names
from egomas_ros.answering.english.reading import QuestionReader
from egomas_ros.answering.english.wording import understood_as
from egomas_ros.records import MAX_QUESTION, Scope
from egomas_ros.times import Calendar

CALENDAR = Calendar(ZoneInfo("UTC"), date(2026, 6, 1))
NOW = CALENDAR.parse("2026-06-10T16:00")
NAMES = Names(["Ada", "Bo", "Cy"], ["barn", "yard", "waiting hall", "aisle 3"])
READER = QuestionReader(NAMES, CALENDAR, NOW, Scope(0, NOW))

# Under each operation and sort of answer: the question, the words to look for, and other fields.
TABLE = """
last place
    Where is the red ladder? | the red ladder
    wheres the cat | the cat
    Where's the cat been seen? | the cat
    where'd the van end up | the van
    Hi, where on earth is the mop, please? | the mop
    Do you know where the drill has got to? | the drill
    Where can I find the rake? | the rake
    Where would we get a torch? | a torch
    where the heck is the broom | the broom
    locate the pump | the pump
    Where exactly was the spill? | the spill
    where is the rope pls | the rope
    blue tarp where | blue tarp
    spare wheel, where now? | spare wheel
    oil drum which room | oil drum
    Pallet truck. Where? | Pallet truck
    I need the key. Where is it? | the key
    We're looking for the gloves. Where are they? | the gloves
    Lost my hat! Where has it gone to? | my hat
    mower location | mower
    hose location? | hose
    location of the drum | the drum
    In which room did you last see the vase? | the vase
    Where did I put the plate? | put the plate | verb=put
    Take me to the bench | the bench | goal=any
    Can you take me to the nearest bin? | the bin | goal=nearest
    Where is the closest tap? | the tap | goal=nearest
last time
    When was the first responder last seen? | the first responder | nth=-1
    What time did the van turn up? | the van | arrives=True
    At what time did the bell ring? | the bell ring | verb=ring subject=the_bell
    ok what time did Bo charge | charge | agents=Bo role=did
    when'd the lorry get here | the lorry | arrives=True
    How long ago was the fox seen? | the fox
    How long since the gate was locked? | the gate was locked
    How long has it been since Ada swept? | swept | agents=Ada
    When was the cat most recently seen? | the cat | nth=-1
    latest spill when | spill | nth=-1
    most recent leak? | leak | nth=-1
    What was the last time the pump ran? | the pump ran | nth=-1
    When was the last time Cy mopped? | mopped | agents=Cy nth=-1
    time of the crash | the crash
    rat last seen | rat | nth=-1
    When did the alarm ring the second time? | the alarm ring | nth=2
    When was the barn last checked? | | places=barn is_visit=True
    When was a robot last in the barn? | | places=barn is_visit=True
    When did Ada last visit the yard? | | agents=Ada places=yard is_visit=True
first time
    When was the first time anyone saw smoke? | smoke
    earliest fox sighting | fox
    What was the earliest sighting of the fox? | the fox
    earliest leak, thanks | leak
    When's the earliest Bo swept? | swept | agents=Bo
    When did the roof start to leak? | the roof leak
    When did you first lay eyes on the owl? | the owl
who person
    Who's got a torch? | a torch
    Who saw the spill? | the spill | role=saw
    Who's seen the spill? | the spill | role=saw
    who'd see a rat | a rat | role=saw
    Which of you came across the wallet? | the wallet | role=saw
    Could you tell me who clocked the fox? | the fox | role=saw
    names of all the robots that swept | swept
    List the bots who saw the van | the van
    What are the names of the robots which charged? | charged
    Who used bleach? | bleach | role=did verb=
    Who carried the bins in? | carried the bins in
    Who turned on the tap? | turned on the tap | role=did verb=turned
    Hey, any idea who mopped? | mopped | role=did
count number
    How often did the van come? | the van | arrives=True
    How frequently was the gate opened? | the gate opened
    What is the number of times Ada swept? | swept | agents=Ada
    number of spills | spills
    no of leaks | leaks
    total number of falls | falls
    crate count | crate
    spill total | spill
    visitor tally | visitor
    How many people were in the yard? | people were in the yard | places=yard detail=people
count_agents number
    How many of the three robots saw the fox? | the fox | role=saw
most person
    Who sweeps the most? | sweeps | extreme=most
    Who swept less often, Ada or Bo? | swept | extreme=fewest agents=Ada,Bo
    Who charged the least? | charged | extreme=fewest
    Which robot didn't see the spill? | the spill | extreme=never
    Who hasn't swept? | swept | extreme=never
    Which robots haven't been in the barn? | | extreme=never is_visit=True
most time
    Which day was worst for jams? | jams | extreme=most
    What day was the worst for spills? | spills | extreme=most
most place
    Which room is worst for litter? | litter | extreme=most
whether yes_no
    Was the oven on? | the oven on | is_state=True subject=the_oven
    Wasn't the gate shut? | the gate shut | negated=False
    Didn't Bo sweep? | sweep | agents=Bo
    Did anyone see a robot? | a robot
    Did anyone see a well? | a well
    Was there an incident in the yard? | an incident in the yard
    Did the man break the mirror? | the man break the mirror | verb=break
    Did all the robots see the spill? | the spill | quantifier=all
    Did only Ada see the spill? | the spill | quantifier=only agents=Ada
    Did both Ada and Bo sweep? | sweep | quantifier=all agents=Ada,Bo
    Did none of the robots charge? | charge | quantifier=none role=did
    Did Ada or Bo see the van? | the van | agents=Ada,Bo any_agent=True
    Has anyone been to the barn? | | is_visit=True
    Was the gate shut all day? | the gate shut | throughout=True
    vet been? | vet
    post delivered yet | post delivered
    bins emptied yet? | bins emptied
state yes_no
    Isn't the hatch open? | the hatch open | negated=False
    Is the hatch not open? | the hatch open | negated=True
    Is anyone at the table now? | a person at the table
    Have we left the heater on? | the heater on
    did anyone leave the gate open | the gate open
    Has someone left the tap running? | the tap running
    Are all the doors closed? | the doors closed | quantifier=all
    Do we have salt? | salt
    Have we got any rope? | any rope
    Do we still have a ladder? | a ladder
    tap still running | tap running
    van still in yard? | van in yard | places=yard
    vet still here | vet
    light still on | light on
    gate open? | gate open
    lift working? | lift working
either thing
    Is the door open or closed? | | sides=open,closed
    Is the mop in the barn or the waiting hall? | | sides=the_barn,the_waiting_hall
    Did the van come on Monday or Tuesday? | | sides=Monday,Tuesday
    Did the dog or the cat chase a bird? | | sides=the_dog,the_cat
    Was it Ada or Bo who swept? | | sides=Ada,Bo
compare yes_no
    Were there more falls today than yesterday? | | sides=today,yesterday extreme=most
    Did Ada sweep less often than Bo? | | sides=Ada,Bo extreme=fewest
compare thing
    Were there more vans or trucks? | | sides=vans,trucks detail=name
duration duration
    How long was the door open for? | the door open | is_state=True
    How long has the exit been blocked? | the exit been blocked | is_ongoing=True
    How long did the vet stay? | the vet
list place
    Which rooms did Cy visit? | | agents=Cy
    Where has Ada been? | | agents=Ada
    Which aisles had a spill? | a spill
    Where has the mop been? | the mop
    everywhere the van was seen | the van
    Everywhere that Bo swept | swept | agents=Bo
    where all was there a leak | a leak
list time
    List all the falls. | the falls
    Show me every time the van arrived | the van | arrives=True
unvisited place
    Which places were not visited? |
    Where has nobody been? |
    Which rooms has Bo not checked? | | agents=Bo
changes thing
    What's changed in the barn? | the barn | places=barn
order thing
    Did the van come before or after the alarm? | | anchors=the_van,the_alarm
    Who left first, the vet or the baker? | | anchors=the_vet_left,the_baker_left
    rain before or after the leak | | anchors=rain,the_leak
    spill before or after lunch bell | | anchors=spill,lunch_bell
    crash before or after the fire | | anchors=crash,the_fire
meanwhile thing
    What was Ada doing when the alarm went off? | | relation=during anchors=the_alarm_went_off
    In between the rain and the leak, what did Bo do? | | relation=between agents=Bo
    What happened in between the crash and the fire? | | anchors=the_crash,the_fire
    what did Cy do inbetween sweeping and charging | | anchors=sweeping,charging
recap thing
    Give me a summary of the yard | the yard | places=yard
    Can I have a quick recap of the barn? | the barn
    summarise aisle 3 | aisle 3
    yard summary | yard
    barn recap | barn
    aisle 3 rundown | aisle 3
recap yes_no
    Did anything happen in the yard? | the yard
said thing
    What did the driver say about the gate? | the gate | speaker=driver
said yes_no
    Did you see a sign that says exit? | exit | speaker=sign
    Was there a driver who mentioned rain? | rain | speaker=driver
said place
    Where is the box which says fragile? | fragile | speaker=box
read thing
    What's the colour of the van? | the van | detail=colour
    What was the color of the hat? | the hat | detail=colour
    What are the colours of the flag? | the flag | detail=colour
    What colour are the vans? | the vans | detail=colours
    Whose is the red bike? | the red bike | detail=owner
    colour of the van | the van | detail=colour
    color of the kite | the kite | detail=colour
    the colour of the mat? | the mat | detail=colour
    van colour | van | detail=colour
    kite color? | kite | detail=colour
    the dog's colour | the dog | detail=colour
    What did I put in the drawer? | put in the drawer | detail=object
"""


def _rows():
    for line in TABLE.strip().splitlines():
        if not line.startswith(" "):
            operation, sort = line.split()
            continue
        question, text, fields = [*(part.strip() for part in line.split("|")), ""][:3]
        yield question, operation, sort, text, dict(f.split("=") for f in fields.split())


ROWS = list(_rows())


def read(question):
    return READER.read(normalise.tidy(question))[0]


def field(plan, name):
    value = getattr(plan.target, name) if hasattr(plan.target, name) else getattr(plan, name)
    parts = value if isinstance(value, tuple) else [value]
    texts = (getattr(part, "label", getattr(part, "text", part)) for part in parts)
    return ",".join(map(str, texts)).replace(" ", "_")


@pytest.mark.parametrize(("question", "operation", "sort", "text", "fields"), ROWS)
def test_each_question_has_its_plan(question, operation, sort, text, fields):
    plan = read(question)
    assert (plan.operation, plan.sort, plan.target.text) == (operation, sort, text)
    assert {name: field(plan, name) for name in fields} == fields
    assert (plan.unplaced, plan.doubtful) == ((), ())
    assert re.fullmatch(r"[A-Z].+\.", understood_as(plan, CALENDAR))


def test_a_rule_earns_its_place_by_three_sentences(monkeypatch):
    for name in ("_SPELLED_OUT", "_FRONTED"):
        rules, plans = getattr(normalise, name), [read(row[0]) for row in ROWS]
        for rule in rules:
            monkeypatch.setattr(normalise, name, [other for other in rules if other != rule])
            needing = sum(read(row[0]) != plan for row, plan in zip(ROWS, plans, strict=True))
            assert needing >= 3, rule
        monkeypatch.setattr(normalise, name, rules)


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("Who saw it?", "it"),
        ("What did he do?", "he"),
        ("Only count the red ones. How many vans came?", "red"),
        ("Did anyone but Ada sweep?", "but"),
        ("Was every crate except one opened?", "except"),
        ("Were there more than five vans?", "than"),
        ("Is the gate open if it rains?", "if"),
        ("How many things were in the yard?", "things"),
        ("What about Bo?", "bo"),
        ("Where is the damn mop, mate?", "mate"),
        ("¿Dónde está la escalera?", "escalera"),
        ("Sing a song", "sing"),
    ],
)
def test_a_word_with_no_place_is_reported(question, word):
    plan = read(question)
    assert word in (*plan.unplaced, *plan.doubtful)


def test_an_ambiguous_date_is_asked_back():
    assert "3rd of April" in read("Who saw the van on 03/04?").doubt


@pytest.mark.parametrize(
    "repeated",
    [
        " of tools",
        " or a",
        " between the",
        ", when",
        " and",
        " after x,",
        " the",
        "?",
        " (a) b",
        " Ada",
    ],
)
@pytest.mark.parametrize("start", ["I need the box", "which came first", "was it", "what did"])
def test_no_long_question_makes_a_pattern_run_away(start, repeated):
    question = start + repeated * (MAX_QUESTION // len(repeated) - 20) + " lent me. Where is it?"
    with_options = QuestionReader(NAMES, CALENDAR, NOW, Scope(0, NOW), ["a", "b"])
    assert with_options.read(normalise.tidy(question))[0].message
    assert read(question).message


WORDS = sorted({word for row in ROWS for word in row[0].split()})


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=10).map(" ".join))
def test_any_jumble_has_a_plan_that_can_be_put_in_words(question):
    plan = read(question)
    assert understood_as(plan, CALENDAR).endswith(".")
    assert plan.scope.until <= NOW
