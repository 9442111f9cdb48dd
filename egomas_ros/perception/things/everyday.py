"""The built-in vocabulary: everyday things, grouped by how readily a detector is believed.

Commas part the things. After a bar come other words under which the same thing is sought.
"""

# These have no clear outline, so they score low even where they are plain to see.
_SPREAD_OUT = """
    fence|iron fence|wooden fence, stairs, grass, bridge, railway track, road, snow, river, beach,
    mountain, graffiti
"""
_COMMON = """
    door, window, curtain, blinds, pillar, lamp, cabinet|cupboard, drawer, shelf, bookshelf, desk,
    counter|countertop, stove, pillow|cushion, blanket, mattress, rug, mirror,
    picture|picture frame|painting, poster, flower, basket, box|cardboard box, bin|trash can,
    bucket, pan|frying pan, pot, plate, tap|faucet, bathtub, towel, whiteboard, paper, computer,
    tree, bush, building, street light|lamp post, pole, sign|street sign|traffic sign, flag,
    pavement|sidewalk, ladder, pallet, trolley|cart, helmet|hard hat, hat, glasses, shoe, watch,

    person, chair, sofa, table, bed, bench, tv, laptop, keyboard, phone, book, clock, plant, vase,
    bottle, cup, bowl, sink, toilet, refrigerator, microwave, oven, backpack, handbag, suitcase,
    umbrella, car, truck, bus, bicycle, motorcycle, traffic light, dog, cat, bird
"""
# In homes; offices; streets; warehouses and workshops; farms and gardens; care; and what is worn.
_LESS_COMMON = """
    handrail, lift|elevator, escalator, fireplace, radiator, ceiling fan, ceiling light,
    chandelier, light switch, socket|power outlet, smoke detector, air vent, air conditioner, pipe,
    cable, door handle, wardrobe, chest of drawers|dresser, bedside table|nightstand, stool,
    cot|crib, calendar, candle, mop, broom, vacuum cleaner, ironing board, washing machine,
    dishwasher, kettle, toaster, coffee machine, blender, tray, jug, jar, can, wine glass, fork,
    knife, spoon, cutting board, paper towel, napkin, tablecloth, shower, toilet paper,
    soap dispenser, tissue box, toothbrush, clothes, coat hanger, toy, teddy bear, ball, piano,
    guitar, speaker, remote control, fan, heater, bread, cake, sandwich, pizza, egg, tomato, apple,
    banana, orange, grapes, lemon, potato, salad, rice,

    blackboard, notice board, projector, projector screen, printer, tablet, computer mouse,
    telephone, headphones, microphone, camera, tripod, folder, notebook, envelope, pen, scissors,
    stapler, calculator, filing cabinet, locker, water cooler, vending machine, cash register, key,
    wallet, charger, battery, map, newspaper,

    hedge, gate, tower, tunnel, pedestrian crossing|crosswalk, billboard, banner, awning, balcony,
    chimney, bollard, traffic cone, barrier, manhole, postbox|mailbox, fire hydrant, bus stop,
    fountain, statue, litter, rubbish bag|trash bag, skip|dumpster, puddle, rock, tent, van,
    ambulance, fire engine, train, boat, airplane, scooter, pushchair|stroller, trailer, tyre|tire,
    number plate|license plate, security camera,

    forklift, pallet truck|pallet jack, crate, barrel, sack, shipping container, conveyor belt,
    roller shutter, scaffolding, crane, excavator, cement mixer, generator, gas cylinder, toolbox,
    hammer, screwdriver, spanner|wrench, pliers, saw, drill, tape measure, paintbrush,
    torch|flashlight, rope, chain, padlock, hose, valve, gauge, control panel, brick, plank, robot,
    drone, fire extinguisher, fire alarm, first aid kit, wet floor sign, spill, broken glass,
    smoke, fire,

    tractor, barn, shed, greenhouse, silo, hay bale, trough, wheelbarrow, shovel, rake,
    watering can, lawn mower, log, cage, solar panel, horse, cow, sheep, pig, goat, chicken, duck,
    rabbit, deer, fish,

    wheelchair, walking frame, walking stick, crutch, stretcher, drip stand, pill bottle, syringe,
    thermometer, bandage, face mask,

    safety vest, glove, goggles, scarf, jacket, apron, boot, plastic bag, balloon
"""


def _read(listed: str) -> dict[str, str]:
    things = [entry.strip().split("|") for entry in listed.split(",")]
    return {words: names[0] for names in things for words in names}


# Each maps the words that are sought to the thing's name.
SPREAD_OUT, COMMON, LESS_COMMON = map(_read, (_SPREAD_OUT, _COMMON, _LESS_COMMON))
# Sought only so that the background is not given the name of a thing.
BACKGROUND = ("wall", "floor", "ceiling", "sky", "room", "house")
