"""A site's own words: names that mean the same, from the team file's `vocabulary`."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise, product

from egomas_ros.text.words import PLAIN_FORM, STOPWORDS, sentences, wordlist, words, written_words

MOST_ENTRIES, MOST_NAMES = 1000, 12  # In all, and for one thing.
LONGEST_NAME, MOST_WORDS = 80, 8
_MOST_WAYS = 3 * MOST_NAMES  # Each costs a search.

_THE = re.compile(r"(?i)\bthe\s+$")
_LEADING_THE = re.compile(r"(?i)^the\s+(?=\w)")
_JOINS = re.compile(r"[\s_./'’#&-]*")
_DETERMINED = re.compile(
    r"(?i)(?:\b(?:an?|the|any|no|some|each|every|this|that|these|those|many|which|what|my|our|your"
    r"|his|her|their|its|another|other|of|\d+)|['’]s)\s+$"
)
_PLURALS = {
    PLAIN_FORM[many]: many
    for many in wordlist("children feet knives loaves men mice people scarves shelves teeth women")
}
_PREPOSED = STOPWORDS | {"near", "beside", "behind", "inside", "outside", "past"}


def _bare(name: str) -> str:
    return _LEADING_THE.sub("", " ".join(name.split()))


@lru_cache(4096)
def _key(name: str) -> str:
    """Case, accents, spaces, hyphens and a leading "the" do not count."""
    letters = unicodedata.normalize("NFKD", _bare(name).casefold())
    return "".join(words("".join(c for c in letters if not unicodedata.combining(c))))


def plural(name: str) -> str:
    """Give the plural. A proper name's is always regular."""
    head, space, last = name.rpartition(" ")
    if last in _PLURALS:
        return head + space + _PLURALS[last]
    if re.search(r"[^aeiou]y$", name) and name.islower():
        return f"{name[:-1]}ies"
    if re.search(r"[^su]s$", name) and name.islower():  # It is one already.
        return name
    return f"{name}es" if re.search(r"(?:[sxz]|[cs]h)$", name) else f"{name}s"


def _singulars(word: str) -> Iterator[str]:
    if word not in STOPWORDS:
        endings = (("s", ""), ("es", ""), ("ies", "y"), ("men", "man"))
        yield from (word.removesuffix(end) + new for end, new in endings if word.endswith(end))
        yield from (one for one, many in _PLURALS.items() if many == word)


@dataclass(frozen=True)
class Use:
    """Where a text has one of the vocabulary's names."""

    name: str
    start: int
    end: int
    is_plural: bool = False

    def replaced(self, text: str, other: str, *, is_proper: bool = False) -> str:
        """Put another name in its place, with or without the article that that one needs."""
        before, after = text[: self.start], text[self.end :]
        other = plural(other) if self.is_plural else other
        last = words(before)[-1:]
        if is_proper or not other[0].islower():
            before = _THE.sub("", before) if not self.is_plural else before
        elif not (self.name[0].islower() or self.is_plural or _DETERMINED.search(before)):
            # After "red" or "old" the article is further ahead, if there is one.
            is_described = last and last[0] not in _PREPOSED and "the" in words(before)[-2:]
            before += "" if is_described or other[-1].isdigit() else "the "
        else:
            before = re.sub(r"(?i)\b(a)n? $", r"\1n " if other[0] in "aeiou" else r"\1 ", before)
        return before + other + after


class SiteWords:
    """Groups of names. Each begins with the one that the others lead to."""

    def __init__(self, meanings: Mapping[str, str]) -> None:
        """Raises `ValueError` for a vocabulary that makes no sense."""
        if len(meanings) > MOST_ENTRIES:
            raise ValueError(f"has {len(meanings):,} entries; give at most {MOST_ENTRIES:,}")
        self._names: dict[str, str] = {}
        for name in (*meanings.values(), *meanings):
            if len(name) > LONGEST_NAME or len(written_words(name)) > MOST_WORDS:
                limit = f"{MOST_WORDS} words and {LONGEST_NAME} characters"
                raise ValueError(f"{name[:40]!r} is too long; a name has at most {limit}")
            if not (_key(name) and _bare(name).isprintable()):
                raise ValueError(f"{name!r} is no name; it needs a letter or a digit, on one line")
            self._names.setdefault(_key(name), _bare(name))
        self._means: dict[str, str] = {}
        for name, meant in meanings.items():
            if (other := self._means.setdefault(_key(name), _key(meant))) != _key(meant):
                both = f"{self._names[other]!r} and {meant!r}"
                raise ValueError(f"{name!r} is given two meanings, {both}; keep one")
        self._groups: dict[str, list[str]] = {}
        for key, name in self._names.items():
            root = self._root(key)
            group = self._groups[key] = self._groups.setdefault(root, [self._names[root]])
            group += [name] if key != root else []
            if len(group) > MOST_NAMES:
                raise ValueError(f"{group[0]!r} has too many names; give at most {MOST_NAMES}")

    def _root(self, key: str) -> str:
        way = [key]
        while way[-1] in self._means:
            if (following := self._means[way[-1]]) in way:
                circle = [self._names[one] for one in (*way[way.index(following) :], following)]
                raise ValueError(
                    f"{' → '.join(circle[: MOST_NAMES + 1])} goes round in a circle; "
                    "drop one entry, since each works both ways"
                )
            way.append(following)
        return way[-1]

    def __bool__(self) -> bool:
        return bool(self._names)

    def names_of(self, name: str) -> list[str]:
        """List all the names of what a name stands for. One that is not listed has none."""
        return self._groups.get(_key(name), []) if self._names else []

    def meant(self, name: str) -> str:
        """Give the name that a name leads to, or else itself."""
        return (self.names_of(name) or [name])[0]

    def among(self, name: str, known: Iterable[str]) -> list[str]:
        """Give those of some names that the vocabulary makes one with a name."""
        group = self.names_of(name)
        return [other for other in known if self.names_of(other) is group] if group else []

    def is_spelling_of(self, name: str, other: str) -> bool:
        """Tell whether two names differ only in ways that do not count."""
        return _key(name) == _key(other)

    def uses(self, text: str, longer: Iterable[str] = ()) -> list[Use]:
        """Find the names in a text. One inside a `longer` name, as in "bay 2", is not used."""
        tokens = written_words(text) if self._names else []
        others, found, at = set(map(_key, longer)), [], 0
        while at < len(tokens):
            for size in range(min(MOST_WORDS, len(tokens) - at), 0, -1):
                run = tokens[at : at + size]
                gaps = (text[a.end() : b.start()] for a, b in pairwise(run))
                if not all(map(_JOINS.fullmatch, gaps)):
                    continue
                use = self._use(text, run)
                if use and "." not in use.name and sentences(text[use.start : use.end])[1:]:
                    continue
                if use:
                    found.append(use)
                if use or _key("".join(token[0] for token in run)) in others:
                    at += size - 1
                    break
            at += 1
        return found

    def _use(self, text: str, run: Sequence[re.Match[str]]) -> Use | None:
        start, end = run[0].start(), run[-1].end()
        head, last = _key("".join(token[0] for token in run[:-1])), _key(run[-1][0])
        if name := self._names.get(head + last):
            # Somebody called Will is not in every question about the future.
            is_grammar = head + last in STOPWORDS and (text[start:end] != name or not start)
            is_possessive = last == "s" and head and not name.endswith(("'s", "’s"))
            return None if is_grammar or is_possessive else Use(name, start, end)
        if name := next(filter(None, (self._names.get(head + s) for s in _singulars(last))), None):
            return Use(name, start, end, is_plural=True) if last != "s" else None
        name = self._names.get(head + plural(last))  # It is listed in the plural.
        return Use(name, start, end) if name and name.islower() and last not in STOPWORDS else None

    def others_in(self, text: str) -> list[str]:
        """List the other names of all that a text names."""
        return [n for use in self.uses(text) for n in self.names_of(use.name) if n != use.name]

    def swapped(self, text: str, swaps: Mapping[str, str]) -> str:
        """Put other names in the place of some, and change nothing else."""
        for use in reversed(self.uses(text)):
            if use.name in swaps:
                text = text[: use.start] + swaps[use.name] + text[use.end :]
        return text

    def as_in(self, text: str, model: str) -> str:
        """Have a text call each thing what another text calls it."""
        names = [use.name for use in self.uses(model)]
        for use in reversed(self.uses(text) if names else []):
            if use.name not in names and (own := self.among(use.name, names)):
                text = use.replaced(text, own[0])
        return text

    def each_way(self, text: str, kept: Sequence[str] = ()) -> list[tuple[str, dict[str, str]]]:
        """Give the other ways to name what a text names, each with its swaps. `kept` names stay."""
        used = dict.fromkeys(use.name for use in self.uses(text, kept))
        names = [name for name in used if not self.among(name, kept)]
        choices = product(*([n, *(o for o in self.names_of(n) if o != n)] for n in names))
        swaps = (dict(zip(names, one, strict=True)) for one in islice(choices, 1, _MOST_WAYS))
        return [(self.swapped(text, one), one) for one in swaps]


NO_WORDS = SiteWords({})


@lru_cache(8)
def site_words(entries: tuple[tuple[str, str], ...]) -> SiteWords:
    """Give the one object for a vocabulary."""
    return SiteWords(dict(entries)) if entries else NO_WORDS
