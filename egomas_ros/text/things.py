"""Everyday English about things: their other names, their kinds, and their plurals."""

from egomas_ros.text.words import wordlist

# The name under which a thing is stored, and then its other names.
_SAME = """
    person, human, somebody, someone, anybody, anyone; bicycle, bike; motorcycle, motorbike;
    airplane, aeroplane, plane, aircraft; truck, lorry; sofa, couch, settee; table, dining table;
    tv, television, tv set; phone, cell phone, mobile phone, cellphone, smartphone;
    refrigerator, fridge; remote control, remote; computer mouse, mouse; hair dryer, hair drier;
    plant, potted plant, pot plant, houseplant; ball, sports ball; donut, doughnut;
    backpack, rucksack; tennis racket, racket, racquet; tie, necktie; cup, mug
"""
# A kind, and the things that are of it.
_KINDS = """
    vehicle: car, truck, bus, van, motorcycle, train, tractor, forklift;
    animal: bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe;
    pet: cat, dog; fruit: banana, apple, orange; bag: backpack, handbag, suitcase;
    furniture: chair, sofa, bed, table, bench; seat: chair, sofa, bench
"""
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


def usual_name(name: str) -> str:
    """Give the name under which a thing is stored: a couch is a sofa."""
    return _USUAL.get(name, name)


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


def with_article(name: str) -> str:
    """Write "a cup", "an orange cup" or "scissors"."""
    if name.rpartition(" ")[2] in _NO_ARTICLE:
        return name
    return f"an {name}" if name[:1] in "aeiou" and not name.startswith("uni") else f"a {name}"
