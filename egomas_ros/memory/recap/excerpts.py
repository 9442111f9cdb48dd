"""Quotes a record in a recap: whole if it is short, and else with each cut marked."""

import re
from collections.abc import Callable

from egomas_ros.facts import facts_of
from egomas_ros.memory.recap.dangers import dangers_in, gravity, tells_of_trouble
from egomas_ros.records import Observation
from egomas_ros.text import words

CUT = "…"
_ROOM = 240  # Characters. Sentences of dangers may take twice that.
_AHEAD = 12  # Words before a danger's own, which say whom it befell, or deny it.


def _clipped(sentence: str) -> str:
    """Cut a sentence that runs on, around the word that matters most."""
    if len(sentence) <= _ROOM:
        return sentence
    said, dangers = words.written_words(sentence), dangers_in(sentence)
    troubles = (n for n, w in enumerate(said) if tells_of_trouble(w[0]))
    at = dangers[0].at if dangers else next(troubles, 0)
    start = said[at - _AHEAD].start() if at > _AHEAD and said[at].end() > _ROOM // 2 else 0
    kept = sentence[start:]
    if len(kept) > _ROOM:
        kept = f"{kept[:_ROOM].rsplit(' ', 1)[0]} {CUT}"
    return f"{CUT} {kept}" if start else kept


def excerpt(seen: Observation, focus: str, worth: Callable[[str], float]) -> str:
    """Keep the sentence in `focus` and every danger, then mishaps, then what is most `worth` it.

    A camera's list of all that is in view is not quoted beyond that.
    """
    whole, is_listing = " ".join(seen.text.split()), bool(facts_of(seen))
    if len(whole) <= _ROOM and not is_listing:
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
        # What was done about a danger follows it, and the opening says what the record is.
        if not at or any(map(dangers_in, sentences[max(at - 2, 0) : at])):
            return 3, -at
        return 4, 0 if is_listing else -worth(sentence)

    kept, used = dict[int, str](), 0
    for (rank, _), at in sorted((urgency(at), at) for at in range(len(sentences))):
        text = _clipped(sentences[at])
        room = 2 * _ROOM if rank < 2 else 0 if is_listing else _ROOM
        if not kept or (used + len(text) <= room and text not in kept.values()):
            kept[at], used = text, used + len(text)
    parts = (kept.get(at, CUT) for at in range(len(sentences)))
    return re.sub(rf"{CUT}(?: {CUT})+", CUT, " ".join(parts))
