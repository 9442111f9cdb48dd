"""Everyday English about things: their other names, their kinds, and their plurals."""

from functools import lru_cache

from egomas_ros.text.words import COLOURS, wordlist

# The name under which a thing is stored, and then its other names.
_SAME = """
    person, human, somebody, someone, anybody, anyone; bicycle, bike; motorcycle, motorbike;
    airplane, aeroplane, plane, aircraft; truck, lorry; sofa, couch, settee; table, dining table;
    tv, television, tv set; phone, cell phone, mobile phone, cellphone, smartphone;
    refrigerator, fridge; remote control, remote; computer mouse, mouse; hair dryer, hair drier;
    plant, potted plant, pot plant, houseplant; ball, sports ball; donut, doughnut;
    backpack, rucksack; tennis racket, racket, racquet; tie, necktie; cup, mug;
    car, automobile; traffic light, traffic signal, stoplight; fire hydrant, hydrant;
    teddy bear, teddy; hot dog, hotdog; microwave, microwave oven; handbag, purse;
    sink, basin, wash basin, washbasin; fire extinguisher, extinguisher; trousers, pants;
    bin, trash can, garbage can, garbage bin, trash bin, dustbin, rubbish bin, wastebasket;
    t-shirt, tshirt, tee shirt; sweater, jumper, pullover; stairs, staircase, stairway;
    cupboard, cabinet; tap, faucet; rug, carpet; sidewalk, pavement; whiteboard, white board;
    license plate, licence plate, number plate;
    bookshelf, bookcase; glasses, spectacles, eyeglasses; clothes, clothing, outfit
"""
# A kind, and the things that are of it.
_KINDS = """
    vehicle: car, truck, bus, van, motorcycle, train, tractor, forklift, taxi, ambulance;
    animal: bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe;
    pet: cat, dog; fruit: banana, apple, orange; bag: backpack, handbag, suitcase;
    furniture: chair, sofa, bed, table, bench, desk, cupboard, shelf, stool, counter;
    seat: chair, sofa, bench, stool; chair: armchair; table: desk; shelf: bookshelf;
    vegetable: broccoli, carrot; food: fruit, vegetable, sandwich, hot dog, pizza, donut, cake;
    cutlery: fork, knife, spoon; utensil: cutlery; luggage: suitcase, backpack;
    appliance: microwave, oven, toaster, refrigerator, stove, washing machine, dishwasher;
    computer: laptop; monitor: tv; screen: tv, monitor, laptop; display: screen;
    toy: teddy bear, kite, frisbee; stuffed animal: teddy bear; picture: painting, photo, poster;
    pillow: cushion; cushion: pillow; tree: palm; pan: wok; desk: workbench;
    box: carton; light: lamp; boat: ship; hat: cap; shoe: boot, sneaker;
    top: shirt, t-shirt, blouse, sweater, sweatshirt, hoodie, jacket, coat, vest, suit, dress;
    shirt: t-shirt, blouse, top; t-shirt: shirt; jacket: coat, blazer; coat: jacket;
    sweater: sweatshirt, hoodie, cardigan; trousers: jeans;
    clothes: top, trousers, shorts, skirt, uniform, apron, overalls
"""
# Other things that people ask about. Whatever a memory's facts name is known as well.
_OTHERS = """
    stop sign, parking meter, umbrella, skis, snowboard, baseball bat, baseball glove, skateboard,
    surfboard, bottle, water bottle, wine glass, glass, bowl, toilet, keyboard, book, clock, vase,
    scissors, toothbrush, door, window, wall, ceiling, tree, fence, road, street, building, sign,
    label, notice, board, banner, tag, sticker, plate, paper, ladder, pallet, towel, curtain, mirror
"""
# Things that are there to be read.
WRITTEN_ON = wordlist("""
    sign signpost label notice note tag sticker banner billboard board whiteboard blackboard
    chalkboard noticeboard display screen poster placard plaque badge menu code barcode text writing
""")
_ACCESSORIES = wordlist("hat cap helmet glasses sunglasses mask scarf tie glove shoe boot sneaker")
# These are not what their last word names.
_NOT_THEIR_HEAD = ("hot dog", "teddy bear", "traffic light", "rocking horse", "stuffed animal")
_NARROWER = {"water bottle": "bottle"}  # Names that tell more than a camera can, and are used so.
# These are there to bear writing.
BEARERS = ("sign", "label", "notice", "tag", "sticker", "banner", "board", "display", "poster")

# Facts do not tell these people apart.
TOLD_BY_LOOKS = (
    ("man", "guy", "gentleman"),
    ("woman", "lady"),
    ("child", "kid", "boy", "girl"),
)
ON_FOOT = ("pedestrian", "walker", "passer by", "passerby")
RIDDEN = ("bicycle", "motorcycle", "horse")
RIDERS = {"cyclist": "bicycle", "bicyclist": "bicycle", "motorcyclist": "motorcycle"}
PEOPLE = wordlist("person persons visitor guest").union(ON_FOOT, RIDERS, *TOLD_BY_LOOKS)
_PLURALS = {
    "person": "people", "man": "men", "woman": "women", "child": "children", "mouse": "mice",
    "knife": "knives", "shelf": "shelves", "bookshelf": "bookshelves", "scarf": "scarves",
}  # fmt: skip
_NO_PLURAL = wordlist("sheep fish deer")
_NO_ARTICLE = wordlist("""
    broccoli scissors skis stairs blinds clothes glasses headphones jeans trousers pants shorts
    grass water smoke snow food paper luggage furniture
""")


def _listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")]


OTHER_NAMES = {names[0]: tuple(names[1:]) for names in map(_listed, _SAME.split(";"))}
KINDS = {
    kind.strip(): tuple(_listed(members))
    for kind, _, members in (line.partition(":") for line in _KINDS.split(";"))
}
_USUAL = {other: name for name, others in OTHER_NAMES.items() for other in others}
EVERYDAY = PEOPLE.union(
    OTHER_NAMES, _USUAL, KINDS, *KINDS.values(), _listed(_OTHERS), _ACCESSORIES
) - wordlist("somebody someone anybody anyone")


def usual_name(name: str) -> str:
    """Give the name under which a thing is stored: a couch is a sofa."""
    return _USUAL.get(name, name)


@lru_cache(1024)
def _narrower(kind: str) -> frozenset[str]:
    found, new = {kind}, {kind}
    while new := {name for one in new for name in KINDS.get(one, ())} - found:
        # A shirt may be called a top, which does not make a coat a shirt.
        found |= new
        new -= {"top"} if kind != "clothes" else set()
    return frozenset(found)


@lru_cache(65_536)
def is_a(name: str, kind: str) -> bool:
    """Tell whether a thing counts as another: a bus as a vehicle, an office chair as a chair."""
    wanted, said = _narrower(usual_name(_NARROWER.get(kind, kind))), usual_name(name).split()
    for at, first in enumerate(said):
        ending = usual_name(" ".join(said[at:]))
        if ending in wanted or plural(ending) in wanted or ending in map(plural, wanted):
            return True
        if ending in _NOT_THEIR_HEAD or first == "toy":
            break
    return False


def is_garment(name: str) -> bool:
    """Tell whether a thing is worn."""
    return is_a(name, "clothes") or any(is_a(name, worn) for worn in _ACCESSORIES)


def without_colour(item: str) -> tuple[tuple[str, ...], str]:
    """Part "dark blue jacket" into its colours and its name. An orange keeps its name."""
    *before, head = item.replace("gray", "grey").split() or [""]
    colours = tuple(word for word in before if word in COLOURS)
    rest = [word for word in before if word not in (*colours, "dark", "light", "and")]
    return colours, " ".join([*rest, head])


# They come and go by themselves, so another track is another one.
MOVERS = frozenset(["person", "bicycle"]) | _narrower("vehicle") | _narrower("animal") | {"pet"}


def plural(name: str) -> str:
    """Give the plural of a singular noun."""
    rest, space, head = name.rpartition(" ")
    if head in _NO_PLURAL or head in _NO_ARTICLE:
        return name
    if head in _PLURALS:
        return rest + space + _PLURALS[head]
    if head.endswith("y") and head[-2:-1] not in "aeiou":
        return f"{name[:-1]}ies"
    return f"{name}es" if head.endswith(("s", "x", "ch", "sh")) else f"{name}s"


def singular(name: str) -> str:
    """Give the singular of a noun, which may be one already."""
    rest, space, head = name.rpartition(" ")
    if head in _NO_ARTICLE or head.endswith(("ss", "us", "is", "gas", "lens", "canvas")):
        return name
    if irregular := [one for one, many in _PLURALS.items() if many == head]:
        return rest + space + irregular[0]
    if head.endswith("ies") and len(head) > 4 and head not in ("cookies", "hoodies", "movies"):
        return f"{name[:-3]}y"
    has_es = head.endswith(("sses", "xes", "ches", "shes", "atoes")) or head == "buses"
    return name[:-2] if has_es else name.removesuffix("s") or name


def with_article(name: str) -> str:
    """Write "a cup", "an orange cup" or "scissors"."""
    head = name.rpartition(" ")[2]
    if head in _NO_ARTICLE or (head.endswith("s") and not head.endswith(("ss", "us", "is", "as"))):
        return name
    return f"an {name}" if name[:1] in "aeiou" and not name.startswith("uni") else f"a {name}"
