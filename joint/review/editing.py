"""A reviewer's corrections. Each changes a document in place, and marks what the person has thereby checked."""

from functools import partial
from itertools import count

from joint.document import Candidate, Chain, Document, Layer, Mention, Span, link_of
from joint.errors import JointError
from joint.lang import language_of
from joint.review.checked import relinked
from joint.rewrite.naming import label_chains
from joint.text.layout import Layout, mark_parts_and_speakers
from joint.votes.alignment import kind_of


class LinksDiffer(JointError):
    """A merger would overrule a link, and only the person can say which."""


class Editor:
    def __init__(self, document: Document) -> None:
        self.document, self._before = document, list(document.mentions)
        self.chains = {chain.id: chain for chain in document.chains}
        numbers = [*self.chains, *(mention.chain or 0 for mention in document.mentions)]
        self._unused = count(max(numbers, default=-1) + 1)
        for mention in document.mentions:  # another linker's may have no chains
            mention.chain = next(self._unused) if mention.chain is None else mention.chain
            self.chains.setdefault(mention.chain, Chain(mention.chain, **link_of(mention)))

    def mention(self, number: int) -> Mention:
        if not 0 <= number < len(self._before):
            raise JointError(f"the document has no mention {number}")
        return self._before[number]

    def chain_of(self, mention: Mention) -> Chain:
        return self.chains[mention.chain or 0]

    def confirm(self, mention: Mention, link: Candidate | None, description: str | None = None) -> None:
        """Give its whole chain this link, or none."""
        if mention.confirmed:
            self.unconfirm(mention)  # or an earlier choice would be a runner-up with the score 1
        chain = self.chains[mention.chain or 0] = relinked(self.chain_of(mention), link)
        chain.description = description or chain.description
        for member in self._members(chain):
            _take_link(member, chain)
            member.confirmed, member.chain_score = True, 1.0

    def unconfirm(self, mention: Mention) -> None:
        chain = self.chain_of(mention)
        chain.score = None  # the model's is gone, and a person's no longer holds
        for member in self._members(chain):
            member.confirmed, member.score, member.redirected_from = False, None, None

    def move(self, mentions: list[Mention], beside: Mention) -> None:
        """Move mentions into another chain, whose link they take."""
        source, target = self.chain_of(mentions[0]), self.chain_of(beside)
        if source is target:
            raise JointError("they are in that chain already")
        is_confirmed = self._is_confirmed(target)
        self._place(mentions, target)
        for mention in mentions:
            mention.confirmed = is_confirmed
        for chain in (source, target):
            self._hold(chain)
        if not self._members(source):
            self._redirect(source.id, target.id)

    def merge(self, mention: Mention, other: Mention, keep: Mention | None = None) -> None:
        """Make one chain of theirs, with the link of the one to `keep`. That may be left out if nothing is at stake."""
        source, target = self.chain_of(mention), self.chain_of(other)
        is_open = target.entity is None and not self._is_confirmed(target)
        if keep is None and source.entity != target.entity and self._is_confirmed(source) and not is_open:
            raise LinksDiffer("the two chains have different links; choose the one to keep")
        if keep is None:
            keep = max([other, mention], key=lambda each: self._worth(self.chain_of(each)))
        self.move(self._members(source if self.chain_of(keep) is target else target), keep)

    def split(self, mentions: list[Mention]) -> None:
        """Split mentions off into a new chain, which starts with no link."""
        source = self.chain_of(mentions[0])
        if len(mentions) == len(self._members(source)):
            raise JointError("leave at least one mention in the chain")
        options = [*(mention.alone for mention in mentions if mention.alone), *source.candidates]
        candidates = {option.entity: Candidate(**link_of(option)) for option in reversed(options)}
        self._place(mentions, self._new_chain(sorted(candidates.values(), key=lambda option: -option.score)))
        self._hold(source)

    def add(self, span: Span) -> Mention:
        document, words = self.document, self.document.text[slice(*span)]
        if not (0 <= span[0] < span[1] <= len(document.text) and words.strip()):
            raise JointError("select some words of the text")
        start = span[1] - len(words.lstrip())
        mention = Mention(start, start + len(words.strip()), words.strip())
        if any(other.span == mention.span for other in document.mentions):
            raise JointError("those words are a mention already")
        mention.kind = kind_of(mention, language_of(document.language))
        document.mentions = sorted([*document.mentions, mention], key=lambda each: (each.start, -each.end))
        document.rejected_spans = [other for other in document.rejected_spans if other != mention.span]
        self._place([mention], self._new_chain([]))
        mention.added = True
        return mention

    def remove(self, mentions: list[Mention]) -> None:
        gone = set(map(id, mentions))
        self.document.mentions = [mention for mention in self.document.mentions if id(mention) not in gone]
        self.document.rejected_spans = sorted({*self.document.rejected_spans, *(mention.span for mention in mentions)})

    def finish(self) -> Document:
        """Mend all that points to mentions and chains."""
        document, alive = self.document, {mention.chain for mention in self.document.mentions}
        place = {id(mention): number for number, mention in enumerate(document.mentions)}
        document.chains = [chain for chain in self.chains.values() if chain.id in alive]
        for chain in document.chains:
            chain.members = [member for member in dict.fromkeys(chain.members) if member in alive - {chain.id}]
            for link in chain.options():
                finders = (self._before[old] for old in link.found_by if old in range(len(self._before)))
                link.found_by = [place[id(each)] for each in finders if id(each) in place and each.chain == chain.id]
        for quote in document.quotes:
            quote.speaker = quote.speaker if quote.speaker in alive else None
        for mention in document.mentions:
            mention.identity = None  # it came from the links and chains as they were
        label_chains(document)
        mark_parts_and_speakers(Layout(document))
        document.layers |= {Layer.MENTIONS, Layer.REVIEWED}
        document.__post_init__()
        return document

    def _members(self, chain: Chain) -> list[Mention]:
        return [mention for mention in self.document.mentions if mention.chain == chain.id]

    def _worth(self, chain: Chain) -> tuple[bool, bool]:
        return self._is_confirmed(chain), chain.entity is not None

    def _is_confirmed(self, chain: Chain) -> bool:
        return any(member.confirmed for member in self._members(chain))

    def _new_chain(self, candidates: list[Candidate]) -> Chain:
        chain = Chain(next(self._unused), candidates=candidates)
        return self.chains.setdefault(chain.id, chain)

    def _place(self, mentions: list[Mention], chain: Chain) -> None:
        for mention in mentions:
            _take_link(mention, chain)
            mention.chain, mention.chain_score = chain.id, 1.0
            mention.placed, mention.confirmed, mention.added = True, False, False

    def _hold(self, chain: Chain) -> None:
        """Mark the mention that stands for a chain, so that a later prediction knows whom the others joined or left."""
        stayed = [member for member in self._members(chain) if member.added or not member.placed]
        if stayed:
            kind = partial(kind_of, language=language_of(self.document.language))
            best = min(stayed, key=lambda member: (kind(member) != "name", kind(member) == "pronoun"))
            best.placed, best.added = True, False

    def _redirect(self, old: int, new: int) -> None:
        for quote in self.document.quotes:
            quote.speaker = new if quote.speaker == old else quote.speaker
        for chain in self.chains.values():
            chain.members = [new if member == old else member for member in chain.members]


def _take_link(mention: Mention, chain: Chain) -> None:
    mention.anchor = mention.anchor if chain.entity else None
    vars(mention).update(link_of(chain))
