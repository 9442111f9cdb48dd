"""Quotes a record in a recap: whole if it is short, and else with each cut marked."""

import re
from collections.abc import Callable

from egomas_ros.facts import facts_of
from egomas_ros.memory.recap.dangers import dangers_in, gravity
from egomas_ros.memory.recap.mishaps import denies, tells_of_trouble
from egomas_ros.records import Observation
from egomas_ros.text import words

CUT = "…"
ROOM = 400  # Characters. Sentences of dangers may take twice that.
_OF_A_PERSON = 3  # Times as much. No list of words knows all that matters in a note or in speech.
_AHEAD = 12  # Words before a danger's own, which say whom it befell, or deny it.


def _clipped(sentence: str, room: int) -> str:
    """Cut a sentence that runs on, around the word that matters most, or else in the middle."""
    if len(sentence) <= room:
        return sentence
    said, dangers = words.written_words(sentence), dangers_in(sentence)
    troubles = (n for n, w in enumerate(said) if tells_of_trouble(w[0]))
    if (at := dangers[0].at if dangers else next(troubles, None)) is None:
        head, tail = sentence[: room // 2], sentence[-room // 2 :]
        return f"{head.rsplit(' ', 1)[0]} {CUT} {tail.split(' ', 1)[-1]}"
    start = said[at - _AHEAD].start() if at > _AHEAD and said[at].end() > room // 2 else 0
    kept = sentence[start:]
    if len(kept) > room:
        kept = f"{kept[:room].rsplit(' ', 1)[0]} {CUT}"
    return f"{CUT} {kept}" if start else kept


def excerpt(seen: Observation, focus: str, worth: Callable[[str], float], room: int = ROOM) -> str:
    """Keep the sentence in `focus` and every danger, then mishaps, then what is most `worth` it.

    A camera's list of all that is in view is not quoted beyond that.
    """
    whole, is_listing = " ".join(seen.text.split()), bool(facts_of(seen))
    room *= 1 if seen.kind == "caption" else _OF_A_PERSON
    if len(whole) <= room and not is_listing:
        return whole
    sentences = [" ".join(one.split()) for one in words.sentences(seen.text)]
    focus = " ".join(focus.split())

    def urgency(at: int) -> tuple[int, float]:
        sentence = sentences[at]
        if found := dangers_in(sentence):
            return 0, gravity(found[0].kind) + 100 * found[0].is_denied
        if focus and sentence.startswith(focus):
            return 1, 0
        if tells_of_trouble(sentence):
            return 2, 0
        if denies(sentence) and not is_listing:
            return 2, 1
        # What was done about a danger follows it, the opening says what the record is,
        # and the end how it was left.
        if at in (0, len(sentences) - 1) or any(map(dangers_in, sentences[max(at - 2, 0) : at])):
            return 3, -at
        return 4, 0 if is_listing else -worth(sentence)

    kept, used = dict[int, str](), 0
    for (rank, _), at in sorted((urgency(at), at) for at in range(len(sentences))):
        text = _clipped(sentences[at], room)
        most = 2 * room if rank < 2 else 0 if is_listing else room
        if not kept or (used + len(text) <= most and text not in kept.values()):
            kept[at], used = text, used + len(text)
    parts = (kept.get(at, CUT) for at in range(len(sentences)))
    return re.sub(rf"{CUT}(?: {CUT})+", CUT, " ".join(parts))
