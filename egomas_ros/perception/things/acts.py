"""Asks the vision model narrow questions about a person's crop: what they wear, hold and do."""

import re
from collections.abc import Sequence

import numpy as np

from egomas_ros.facts import Box, Posture
from egomas_ros.models.interfaces import Captioner, Pixels, Viewer
from egomas_ros.models.local.chat import LocalChat
from egomas_ros.perception.things.sighting import Ask, Manner
from egomas_ros.text.things import plural, usual_name, with_article
from egomas_ros.text.words import COLOURS, STOPWORDS, wordlist, words

_SMALLEST = 96  # Pixels.
_MARGIN = 1.25
_PRESENT = "Is there a person in the image?"
_POSTURES: dict[Posture, str] = {
    "lying": "Is the person lying down?",
    "sitting": "Is the person sitting?",
    "standing": "Is the person standing?",
}
_LYING_THERE = "Is there a person lying down in the image?"
_HOLDS_ANY = "Is the person holding something?"
_WEARING = "What is the person wearing? Name each piece of clothing with its color. Answer briefly."
_GARMENT_ALONE = "What is the person wearing? Answer briefly."
_DOING = "What is the person doing? Answer briefly."
_HOLDING = "What is the person holding? Answer briefly."
# Quiet acts, which "what is the person doing?" passes over for the posture.
# The model says yes to them too readily, unless the detector has seen what they are done with.
_ACTS = {
    "reading": ("book",),
    "eating": ("sandwich", "apple", "banana", "pizza", "donut", "cake", "hot dog", "spoon", "fork"),
    "drinking": ("bottle", "cup", "wine glass"),
    "using a phone": ("phone",),
}
USED_FOR = {name: act for act, names in _ACTS.items() for name in names}
_NO_ACT = wordlist("""
    standing sitting lying laying walking posing looking waiting holding wearing nothing something
    falling thinking facing smiling resting relaxing leaning bending playing riding
""")
_GARMENT = re.compile(
    rf"\b(?:({'|'.join(sorted(COLOURS))}) (?:[a-z-]+ )??)?"
    r"(t-shirt|shirt|top|blouse|sweater|sweatshirt|jumper|cardigan|hoodie|jacket|coat|vest|suit"
    r"|dress|skirt|uniform|overalls|apron|gown|trousers|pants|jeans|shorts|leggings|hat|cap|helmet"
    r"|scarf)s?\b"
)
_NOT_UPPER = wordlist("skirt trousers pants jeans shorts leggings hat cap helmet scarf")
_LIKELY, _SURE, _CERTAIN = 0.4, 0.8, 0.95
_MOST_WORN = 3


def crop_of(pixels: Pixels, box: Box) -> Pixels:
    """Cut out a square around a box, with room to see what a person sits or lies on."""
    rows, columns = pixels.shape[:2]
    side = max((box[2] - box[0]) * columns * _MARGIN, (box[3] - box[1]) * rows * _MARGIN, _SMALLEST)

    def around(low: float, high: float, size: int) -> slice:
        length = min(round(side), size)
        first = min(max(round((low + high) / 2 * size - length / 2), 0), size - length)
        return slice(first, first + length)

    return np.array(pixels[around(box[1], box[3], rows), around(box[0], box[2], columns)])


def _grey(reply: str) -> str:
    return reply[:400].lower().replace("gray", "grey")


def clothes_in(reply: str, colour: str = "") -> tuple[str, ...]:
    """Take the garments out of a reply. The upper one is of `colour`, if it is given none."""
    worn: dict[str, str] = {}
    for said, garment in _GARMENT.findall(_grey(reply)):
        if garment not in _NOT_UPPER:
            said, colour = said or colour, ""
        worn.setdefault(garment, f"{said} {garment}".strip())
    return tuple(worn.values())[:_MOST_WORN]


def _phrase(reply: str) -> list[str]:
    """Give the words of a reply's first clause, if it is short and made of letters."""
    found = re.split(r"[.,;]| and ", reply[:200].lower())[0].split()
    return found if len(found) <= 4 and all(map(str.isalpha, found)) else []


class ActReader:
    """Odds decide. What the model writes is only a proposal, which it is then asked about."""

    def __init__(self, model: Captioner) -> None:
        self._model = model

    def answer(self, asks: Sequence[Ask]) -> list[Manner]:
        """Answer each. A CPU does best with one crop at a time, which it then encodes only once."""
        size = 1 if getattr(self._model, "device", "cpu") == "cpu" else len(asks)
        batches = (asks[at : at + size] for at in range(0, len(asks), size))
        return [manner for batch in batches for manner in self._answer(batch)]

    def shows_someone_lying(self, crop: Pixels) -> bool:
        """Tell whether a person is there and lying down."""
        questions = [_PRESENT, _LYING_THERE, _POSTURES["lying"]]
        return min(self._chances([crop], questions)[0].values()) >= _SURE

    def _answer(self, asks: Sequence[Ask]) -> list[Manner]:
        questions = [_PRESENT, *_POSTURES.values()]
        if not all(ask.urgent for ask in asks):
            questions += [_HOLDS_ANY, *map(_whether, _ACTS)]
        chances = self._chances([ask.crop for ask in asks], questions)
        wanted = [
            (ask, prompt)
            for ask, odds in zip(asks, chances, strict=True)
            for prompt in _prompts(ask, odds)
        ]
        replies = dict(zip(wanted, self._write([(a.crop, p) for a, p in wanted]), strict=True))
        return [
            self._manner(ask, odds, {p: reply for (a, p), reply in replies.items() if a is ask})
            for ask, odds in zip(asks, chances, strict=True)
        ]

    def _manner(self, ask: Ask, odds: dict[str, float], replies: dict[str, str]) -> Manner:
        posture = _posture(ask, odds)
        wears = self._clothes(ask, replies[_WEARING]) if _WEARING in replies else ()
        if _DOING not in replies:
            return Manner(odds[_PRESENT] >= _CERTAIN, posture, wears)
        act = _phrase(replies[_DOING])
        is_act = act and act[0].endswith("ing") and act[0] not in _NO_ACT | {*_ACTS}
        held = [word for word in _phrase(replies.get(_HOLDING, "")) if word not in STOPWORDS]
        names = [usual_name(" ".join(held))] if held and held[0] not in _NO_ACT else []
        names = [name for name in names if name not in map(plural, ask.near)]
        names = [name for name in dict.fromkeys([*ask.near, *names]) if name not in ask.unseen]
        proposed = {_whether(" ".join(act)): " ".join(act)} if is_act else {}
        holding = {_whether(f"holding {with_article(name)}"): name for name in names}
        if proposed or holding:
            odds = odds | self._chances([ask.crop], [*proposed, *holding])[0]
        backed = {USED_FOR.get(name) for name in ask.near}
        does = [a for a in _ACTS if odds[_whether(a)] >= (_LIKELY if a in backed else _CERTAIN)]
        does += [act for asked, act in proposed.items() if odds[asked] >= _CERTAIN]
        sure = [name for asked, name in holding.items() if odds[asked] >= _SURE]
        # What the detector has seen there is what the model would otherwise misname.
        holds = [name for name in sure if name in ask.near]
        holds = holds or [name for asked, name in holding.items() if odds[asked] >= _CERTAIN]
        return Manner(True, posture, wears, tuple(holds), tuple(does))

    def _clothes(self, ask: Ask, reply: str) -> tuple[str, ...]:
        if worn := clothes_in(reply, ask.colour):
            return worn
        # It often gives the colour alone.
        colour = next(filter(COLOURS.__contains__, words(_grey(reply))), ask.colour)
        worn = clothes_in(self._write([(ask.crop, _GARMENT_ALONE)])[0], colour)
        return worn or ((f"{colour} clothes",) if colour else ())

    def _chances(self, crops: Sequence[Pixels], questions: list[str]) -> list[dict[str, float]]:
        if isinstance(self._model, Viewer):
            rows = self._model.chances_of_yes(crops, questions)
        else:  # A server gives no odds.
            rows = [
                [float(r.strip().lower().startswith("yes")) for r in self._write(asked)]
                for asked in ([(c, f"{q} Answer yes or no.") for q in questions] for c in crops)
            ]
        return [dict(zip(questions, row, strict=True)) for row in rows]

    def _write(self, asked: Sequence[tuple[Pixels, str]]) -> list[str]:
        if asked and isinstance(self._model, LocalChat):
            clips = [([crop], prompt) for crop, prompt in asked]
            return self._model.caption_clips(clips, max_tokens=12, full_size=True)
        return [
            self._model.caption([crop], prompt=prompt, max_tokens=12, full_size=True)[0]
            for crop, prompt in asked
        ]


def _whether(act: str) -> str:
    return f"Is the person {act}?"


def _posture(ask: Ask, odds: dict[str, float]) -> Posture:
    best: Posture = "standing" if ask.is_tall else max(_POSTURES, key=lambda p: odds[_POSTURES[p]])
    return best if odds[_POSTURES[best]] >= _SURE else ""


def _prompts(ask: Ask, odds: dict[str, float]) -> list[str]:
    if odds[_PRESENT] < _CERTAIN:
        return []
    prompts = [_WEARING] if ask.clothes else []
    if not ask.urgent and _posture(ask, odds) != "lying":
        prompts += [_DOING, _HOLDING] if odds[_HOLDS_ANY] >= 0.9 else [_DOING]
    return prompts
