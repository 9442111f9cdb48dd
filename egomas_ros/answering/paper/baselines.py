"""The comparisons that have no shared memory."""

from collections.abc import Sequence
from itertools import islice

from egomas_ros.answering.inquiry import Finding, Hit, Inquiry, Resources
from egomas_ros.answering.paper.corpus import MOST_DOCUMENTS, caption_corpora, first_hand, take_all
from egomas_ros.answering.paper.ranking import Bm25, Ranker, best
from egomas_ros.answering.paper.reading import hits_in, interleaved, read, read_frames
from egomas_ros.answering.reader.prompt import spread
from egomas_ros.records import Observation


class Flat:
    """One search of everyone's captions, for the question and its options."""

    def __init__(self, resources: Resources, ranker: Ranker | None = None) -> None:
        self._resources = resources
        self._captions = caption_corpora(resources.memory, ranker or Bm25())

    def _clips(self, inquiry: Inquiry, top: int) -> list[list[Hit]]:
        inquiry.stage("searching")
        captions, ranker = self._captions.get(inquiry.scope)
        query = " ".join([inquiry.request.question, *inquiry.request.options])
        scores = ranker.scores(inquiry, query)
        return [hits_in(captions[at], query, scores[at]) for at in best(scores, top)]

    def search(self, inquiry: Inquiry, top: int) -> list[Hit]:
        """Find the best clips, and give the likeliest record of each."""
        return [hits[0] for hits in self._clips(inquiry, top)]

    def answer(self, inquiry: Inquiry) -> Finding:
        """Read the best n."""
        hits = interleaved(self._clips(inquiry, self._resources.team.egomas.n))
        found = f"Searched everyone's records once, and took {len(hits)}."
        return read(inquiry, self._resources, hits).after(found)


class Oracle:
    """Is told where one question's evidence is, and not the answer. With none, it is blind."""

    def __init__(
        self, resources: Resources, evidence: Sequence[Sequence[Observation]], found: str
    ) -> None:
        self._resources, self._evidence, self._found = resources, evidence, found

    def search(self, inquiry: Inquiry, top: int | None) -> list[Hit]:
        """Take from each window in turn, so that a full prompt costs every window alike."""
        allowed = inquiry.scope.holds
        return interleaved([Hit(o) for o in each if allowed(o)] for each in self._evidence)[:top]

    def answer(self, inquiry: Inquiry) -> Finding:
        """Read the gold observations, or else guess among the options."""
        return read(inquiry, self._resources, self.search(inquiry, None)).after(self._found)


class AllCaptions:
    """Every caption in one prompt, or as even a sample as fits."""

    needs_generator = True

    def __init__(self, resources: Resources) -> None:
        self._resources = resources

    def search(self, inquiry: Inquiry, top: int) -> list[Hit]:
        """Sample over time, whatever the question."""
        everything = take_all(first_hand(self._resources.memory, inquiry.scope))
        return [Hit(seen) for seen in islice(spread(everything), top)]

    def answer(self, inquiry: Inquiry) -> Finding:
        """Read them all."""
        self._resources.models.require_generator("The method all-captions")
        hits = self.search(inquiry, MOST_DOCUMENTS)
        return read(inquiry, self._resources, hits).after("Took every record, with no search.")


class Frames:
    """Evenly sampled frames in one prompt, and no captions."""

    needs_generator = True

    def __init__(self, resources: Resources) -> None:
        self._resources = resources

    def search(self, inquiry: Inquiry, top: int) -> list[Hit]:
        """Sample the observations that have a thumbnail."""
        memory = self._resources.memory
        seen = [o for o in take_all(first_hand(memory, inquiry.scope)) if memory.thumbnail(o.id)]
        count = min(top, len(seen))
        even = [seen[(2 * at + 1) * len(seen) // (2 * count)] for at in range(count)]
        return [Hit(one) for one in spread(even)]

    def answer(self, inquiry: Inquiry) -> Finding:
        """Show the model the sample."""
        self._resources.models.require_generator("The method frames")
        hits = self.search(inquiry, self._resources.team.egomas.frames)
        return read_frames(inquiry, self._resources, hits).after("Sampled frames evenly.")
