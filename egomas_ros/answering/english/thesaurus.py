"""Everyday words that mean the same, in British, American and Australian use, and their kinds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from egomas_ros.answering.english.lexicon import NUMERALS
from egomas_ros.text.things import EVERYDAY, KINDS, OTHER_NAMES
from egomas_ros.text.words import stem, words

Phrase = tuple[str, ...]  # The stems of all its words.

# Any of a group may stand for any other.
_SAME_THINGS = """
    man, guy, gentleman, bloke, chap, fella, fellow, dude, gent, geezer; woman, lady, gal;
    child, kid, youngster, kiddie, kiddo, nipper; boy, lad; girl, lass; baby, infant, bub;
    pensioner, oap, retiree, senior citizen;
    pupil, student, schoolchild, schoolchildren, school kid; customer, shopper, punter, client;
    police, cop, copper, policeman, policewoman, police officer, constable;
    doctor, doc, gp, physician; paramedic, ambo, medic, ambulance crew;
    firefighter, fireman, firie, fire crew, fire brigade; electrician, sparky, sparkie;
    carpenter, chippy, chippie, joiner; bricklayer, brickie;
    postman, postie, mailman, mail carrier; courier, delivery driver, delivery man, delivery guy;
    technician, tech, techie, engineer, repairman; mechanic, fitter; vet, veterinarian;
    caretaker, janitor, custodian; manager, boss, gaffer, supervisor; chef, cook;
    security guard, guard, security officer; thief, shoplifter, burglar; intruder, trespasser;
    truck, lorry, hgv, wagon; pickup, ute, pickup truck; car, automobile; bus, coach;
    bicycle, bike, pushbike; motorcycle, motorbike; forklift, fork lift, fork truck, lift truck;
    excavator, digger; taxi, cab; aircraft, plane, airplane, aeroplane; helicopter, chopper, heli;
    fire engine, fire truck; mower, lawnmower; wheelbarrow, barrow; trolley, cart;
    pushchair, stroller, buggy, pram; cot, crib; pallet jack, pallet truck, pump truck;
    lift, elevator; stairs, staircase, stairway, stairwell, steps; corridor, hallway, passage;
    toilet, loo, lavatory, restroom, washroom, dunny, bog, wc; car park, parking lot, carpark;
    pavement, sidewalk, footpath; crosswalk, pedestrian crossing, zebra crossing; road, street;
    lobby, foyer; canteen, cafeteria; cafe, caff; shop, store; storeroom, stockroom;
    greenhouse, glasshouse; fire exit, emergency exit;
    lamp post, lamppost, streetlight, street light; fence, fencing;
    bin, trash can, garbage can, dustbin, wastebasket, trash bin, garbage bin, rubbish bin,
    trashcan; rubbish, trash, garbage, litter, waste; skip, dumpster; bucket, pail; hose, hosepipe;
    vacuum cleaner, vacuum, hoover; torch, flashlight; spanner, wrench; toolbox, tool box, toolkit;
    ladder, stepladder; tarpaulin, tarp; generator, genny, gennie; cable, lead, cord; tap, faucet;
    hob, stove, cooker, stovetop, cooktop; fridge, refrigerator; cupboard, cabinet;
    counter, worktop, countertop; chopping board, cutting board; cloth, rag, dishcloth;
    cutlery, silverware; cling film, plastic wrap; washing up liquid, dish soap; cutter, slicer;
    sofa, couch, settee; rug, mat; curtain, drape; wardrobe, closet; duvet, comforter, doona;
    television, tv, telly; phone, mobile, cell phone, cellphone, smartphone, mobile phone;
    radio, walkie talkie; photocopier, copier; air conditioner, aircon, air con, air conditioning;
    backpack, rucksack, knapsack; handbag, purse; parcel, package;
    umbrella, brolly; glasses, spectacles, specs, eyeglasses; sunglasses, sunnies, shades;
    jumper, sweater, pullover; trousers, pants; trainers, sneakers; jacket, coat; nappy, diaper;
    helmet, hard hat, hardhat; hi vis, high vis, hi viz, high visibility;
    wellies, wellingtons, gumboots; earmuffs, ear defenders; walking stick, cane;
    walking frame, zimmer, zimmer frame; dentures, false teeth; stretcher, gurney;
    defibrillator, defib, aed; medicine, medication, meds; cigarette, ciggie, cig;
    biscuit, cookie, bickie; sweets, candy, lollies; sandwich, sarnie, sanga;
    alcohol, booze, liquor; soda, fizzy drink, soft drink; aubergine, eggplant;
    courgette, zucchini; coriander, cilantro; petrol, gasoline;
    number plate, licence plate, license plate, registration, rego, reg; windscreen, windshield;
    bonnet, hood; money, cash; statue, sculpture; cyclist, bicyclist, biker;
    dog, pup, pooch, doggo, mutt, hound; cat, puss, moggy, moggie, kitty; chicken, hen, chook;
    seagull, gull; rabbit, bunny; calf, calves; goose, geese; leaf, leaves; thief, thieves;
    alarm, siren; power cut, blackout, outage, power failure, power outage; spill, spillage;
    fire, blaze; argument, quarrel, dispute; fight, scuffle, brawl, punch up;
    crash, collision, prang; picture, photo, pic; bench, seat; bike rack, bicycle rack;
    fire extinguisher, extinguisher; shutter, roller door; graffiti, spray paint;
    blocked, obstructed
"""
_SAME_ACTS = """
    close, shut; turn on, switch on, power up; turn off, switch off, shut off, power down;
    wash, rinse; cut, chop, slice, dice; put, place, set, lay, stow; stir, mix; throw, toss, chuck;
    take, pick up, grab, fetch; repair, fix, mend; replace, swap, change;
    break, smash, shatter, bust; burst, bust; steal, nick, pinch, swipe; fall, tumble, stumble;
    faint, collapse, pass out, keel over, black out; vomit, throw up, puke, spew;
    sleep, nap, doze, snooze, kip, asleep; run, sprint, dash; shout, yell; cry, sob, weep;
    deliver, drop off, drop round; carry, lug, haul; collect, pick up;
    restock, refill, replenish, top up, fill; mow, cut; leak, drip;
    topple, tip over, overturn, fall over, knock over; hit, strike, bump, clip;
    go off, sound, ring; escape, get out, get loose;
    leave, depart, exit, drive off, drive away, walk out; enter, go in, walk in;
    check, inspect, examine; vacuum, hoover; lock, padlock; charge, recharge; begin, start;
    finish, end; injure, hurt; argue, quarrel, bicker; jam, stick; scrub, scour; tidy, clear up
"""
# A question's word, and the narrower words that a record may have for it.
_KINDS_OF_THINGS = """
    person: man, woman, child, boy, girl, worker, visitor, guest, customer, resident, patient,
    nurse, pensioner, doctor, driver, student, pupil, passenger, pedestrian, cyclist, staff, crowd,
    labourer, engineer, electrician, plumber, builder, cleaner, manager, guard, police, inspector,
    teenager, someone, somebody; cup: mug; child: boy, girl, toddler, baby, pupil; man: gentleman;
    dog: puppy, collie, spaniel, terrier, labrador, retriever, poodle, dalmatian, beagle,
    greyhound, husky, bulldog, dachshund, sheepdog; cat: kitten, tabby;
    cow: calf, calves, heifer, cattle; sheep: lamb, ewe, ram; horse: pony, foal; pig: piglet, sow;
    rodent: rat, mouse, hamster, squirrel; pest: rat, mouse, cockroach, wasp;
    bird: pigeon, sparrow, gull, seagull, crow, robin, owl, magpie, starling, swallow, duck, heron,
    blackbird, hawk, goose, swan, parrot; insect: wasp, bee, ant, cockroach, beetle, moth;
    animal: dog, cat, cow, sheep, horse, pig, goat, fox, deer, rabbit, badger, hedgehog, snake,
    rodent, bird; vehicle: car, van, truck, bus, tractor, ambulance, forklift, tanker;
    car: hatchback, sedan, saloon, suv; truck: tanker;
    jewellery: ring, necklace, bracelet, earring, brooch; spill: puddle;
    bag: backpack, handbag, holdall, satchel; tool: hammer, spanner, drill, screwdriver, pliers
"""
_KINDS_OF_ACTS = """
    clean: wash, wipe, scrub, mop, sweep, hose, disinfect; wash: clean, scrub, hose;
    put: drop, pour, add, throw, insert, move, return, hang; drop: put; remove: take; pick: take;
    cook: fry, boil, bake, roast; move: push, pull, carry, drag, wheel, tow;
    open: reopen; start: restart; bring: carry, deliver, fetch; fall: slip, trip, collapse
"""


def phrase_of(text: str) -> Phrase:
    """Give the key under which some words are listed."""
    return tuple(map(stem, words(text)))


def _listed(text: str) -> list[str]:
    return [" ".join(name.split()) for name in text.split(",")]


def _kinds(text: str) -> Iterator[tuple[str, list[str]]]:
    for entry in text.split(";"):
        kind, _, members = entry.partition(":")
        yield kind.strip(), _listed(members)


def _table(
    groups: Iterable[Iterable[str]], kinds: Iterable[tuple[str, Iterable[str]]]
) -> dict[Phrase, list[str]]:
    same: dict[Phrase, dict[str, None]] = defaultdict(dict)
    for group in map(list, groups):
        for name in group:
            same[phrase_of(name)] |= dict.fromkeys(group)
    narrower: dict[Phrase, list[str]] = defaultdict(list)
    for kind, members in kinds:
        for name in [kind, *same.get(phrase_of(kind), ())]:
            narrower[phrase_of(name)] += members
    table = {}
    for key in {*same, *narrower}:
        members = narrower.get(key, [])
        members = [*members, *(m for name in members for m in narrower.get(phrase_of(name), ()))]
        others = [other for name in members for other in same.get(phrase_of(name), ())]
        found = dict.fromkeys([*same.get(key, ()), *members, *others])
        table[key] = [name for name in found if phrase_of(name) != key]
    return table


_THING_KINDS = [*_kinds(_KINDS_OF_THINGS), *KINDS.items()]
THINGS = _table(
    [
        *([word, str(number)] for word, number in NUMERALS.items() if number > 1),
        *map(_listed, _SAME_THINGS.split(";")),
        *([name, *more] for name, more in OTHER_NAMES.items()),
    ],
    _THING_KINDS,
)
ACTS = _table(map(_listed, _SAME_ACTS.split(";")), _kinds(_KINDS_OF_ACTS))
# The terms of things whose other names are all listed. A record with none is about something else.
CREATURES = frozenset(stem(name) for name in THINGS[phrase_of("animal")] if " " not in name)
PEOPLE = frozenset(stem(name.split()[-1]) for name in THINGS[phrase_of("person")])
_GENERAL = {stem(kind) for kind, _ in _THING_KINDS}
SPECIFIC = CREATURES.union(stem(name) for name in EVERYDAY if " " not in name) - _GENERAL
