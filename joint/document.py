"""The one data model, for gold and predicted annotations alike."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from numbers import Integral
from operator import index
from typing import TYPE_CHECKING, Any

from joint.errors import JointError, check_type

if TYPE_CHECKING:
    from joint.rewrite.chunks import Chunk
    from joint.text.edits import Revision

Span = tuple[int, int]
"""Offsets in code points, end exclusive."""

KINDS = ("name", "nominal", "pronoun")
LINKS = ("names", "all")
"""What is worth a link: named things and their chains, or concepts too."""
CONFIDENCE, THIRD_PERSON, CHUNK_WORDS = 0.75, ("he", "she", "it", "they"), 200
"""The defaults of `Document.resolved` and `Document.chunks`."""
MIN_SCORE = 0.8
"""The least score of a link that counts in tables of entities, graphs and chunks. docs/identities.md measures it."""
MAX_CHARACTERS = 10_000_000
_DEEPEST = 20  # memory grows with the summed length of the mentions


class Layer(StrEnum):
    """What a document annotates. Losses and metrics skip the layers that it lacks."""

    MENTIONS = "mentions"
    NAMES_ONLY = "names-only"  # descriptions and pronouns are left unmarked
    PARTIAL = "partial"  # only some mentions are marked, as with Wikipedia's links
    SINGLETONS = "singletons"  # mentions in no chain are marked too
    CHAINS = "chains"
    LINKS = "links"  # so `entity=None` means NIL, not "nobody looked"
    TYPES = "types"
    STRUCTURE = "structure"  # components and metonymy
    QUOTES = "quotes"
    REVIEWED = "reviewed"  # it is a model's output, of which only what a person has checked counts as gold


class Part(StrEnum):
    """Where in its document a mention stands."""

    HEADER = "header"  # a mail's headers and salutation, or a speaker's label
    BODY = "body"
    QUOTE = "quote"  # the body of a quoted or forwarded message
    SIGNATURE = "signature"
    DISCLAIMER = "disclaimer"
    MENU = "menu"  # of a web page


@dataclass(frozen=True, slots=True)
class Identity:
    """Who or what a mention refers to, across a collection of documents."""

    id: str
    name: str
    in_kb: bool
    """Whether `id` is the KB's. If not, it starts with `new:`."""
    score: float | None = None
    """That of the link by which the mention has a KB's id: its own, or that of the name that it agrees with."""


@dataclass(kw_only=True)
class Named:
    """What the KB says of a link's entity."""

    name: str | None = None
    url: str | None = None
    wikidata: str | None = None
    attributes: dict[str, Any] | None = field(default=None, repr=False)
    """The other columns of its table."""


@dataclass
class Candidate(Named):
    entity: str
    score: float
    found_by: list[int] = field(default_factory=list, repr=False)
    """The mentions that brought it to their chain, as indices into the document's."""


@dataclass
class Mention(Named):
    start: int
    end: int
    text: str = ""
    type: str | None = None
    chain: int | None = None
    entity: str | None = None
    score: float | None = None
    """The probability of `entity`, or of NIL."""
    kind: str | None = None
    """`name`, `nominal` or `pronoun`, by the head word."""
    head: Span | None = None
    intended: str | None = None
    """In metonymy, the type that is meant; `type` is the literal one."""
    alone: Candidate | None = field(default=None, repr=False)
    """What the model links it to without its chain; None for NIL."""
    extra: dict[str, Any] = field(default_factory=dict, repr=False)
    anchor: Span | None = field(default=None, repr=False)
    """The name proper, in a linked mention that has one: "Obama" in "former President Obama, who spoke"."""
    candidates: list[str] | None = field(default=None, repr=False)
    """In a given mention: the ids of the only entities that it may link to."""
    chain_score: float | None = field(default=None, repr=False)
    """The probability that it belongs in its chain."""
    confirmed: bool = field(default=False, repr=False)
    """A person has checked its link and its chain."""
    placed: bool = field(default=False, repr=False)
    """A person has put it in its chain, whatever that links to."""
    added: bool = field(default=False, repr=False)
    """With `placed`: the person has only marked its words, so its chain is the model's to choose."""
    redirected_from: str | None = field(default=None, repr=False)
    """With `confirmed`: the id that the person chose, if the KB has since merged that entity into `entity`."""
    part: Part | None = field(default=None, repr=False)
    speaker: int | None = field(default=None, repr=False)
    """The chain of whoever says or writes it."""
    identity: Identity | None = field(default=None, repr=False)
    """Set by `joint.identify`."""

    @property
    def span(self) -> Span:
        return self.start, self.end


@dataclass
class Chain(Named):
    id: int
    entity: str | None = None
    score: float | None = None
    description: str | None = field(default=None, repr=False)
    found_by: list[int] = field(default_factory=list, repr=False)
    candidates: list[Candidate] = field(default_factory=list)
    """The runners-up, best first."""
    label: str | None = field(default=None, repr=False)
    """The best name or description that the text gives it."""
    members: list[int] = field(default_factory=list, repr=False)
    """In a group such as "France and Germany", the chains of its members."""

    def options(self) -> list["Chain | Candidate"]:
        return [self, *self.candidates]


@dataclass
class Quote:
    """Direct speech, with its quotation marks."""

    start: int
    end: int
    speaker: int | None = None
    """The speaker's chain."""
    score: float | None = None

    @property
    def span(self) -> Span:
        return self.start, self.end

    def at(self, span: Span) -> "Quote":
        return replace(self, start=span[0], end=span[1])


@dataclass
class SourceLines:
    """The CoNLL-U that a document was read from. Only that format's writer looks at it."""

    lines: list[str]
    id: str  # as it was read
    declaration: str | None  # the `global.Entity` of an earlier document in the file


def link_of(linked: Mention | Chain | Candidate) -> dict[str, Any]:
    """The fields that make up a link, to hand on to another of the three."""
    return {name: getattr(linked, name) for name in ("entity", "score", "name", "url", "wikidata", "attributes")}


@dataclass
class Document:
    text: str
    id: str | int | None = None
    mentions: list[Mention] = field(default_factory=list)
    chains: list[Chain] = field(default_factory=list)
    layers: frozenset[Layer] = frozenset()
    words: list[Span] | None = field(default=None, repr=False)
    sentences: list[Span] | None = field(default=None, repr=False)
    speakers: list[str | None] | None = field(default=None, repr=False)
    """One for each sentence."""
    extra: dict[str, Any] = field(default_factory=dict, repr=False)
    """The user's own fields. They pass through, and the model never reads them."""
    components: list[Mention] = field(default_factory=list, repr=False)
    """Typed parts of mentions, such as a first name. They are never chained or linked."""
    quotes: list[Quote] = field(default_factory=list, repr=False)
    rejected_spans: list[Span] = field(default_factory=list, repr=False)
    """Spans that a person has said are no mentions."""
    source_lines: SourceLines | None = field(default=None, repr=False, compare=False)
    language: str | None = field(default=None, repr=False)
    """A code such as `en` or `fr`. Without one, a Linker tells it from the text."""

    def __post_init__(self) -> None:
        self._check_types()
        check_length(len(self.text))
        if self.mentions:
            self.layers = frozenset({*(self.layers or self._shown_layers()), Layer.MENTIONS})
        if sum(m.end - m.start for m in self.mentions if m.end <= len(self.text)) > _DEEPEST * (len(self.text) + 100):
            raise JointError(f"the mentions cover the text more than {_DEEPEST} times over")
        for mention in (*self.mentions, *self.components):
            self._check_span("mention", mention.span)
            found = self.text[mention.start : mention.end]
            if mention.text and mention.text != found:
                raise JointError(
                    f"mention {list(mention.span)} says {mention.text!r} but the text there is {found!r}; "
                    "offsets count code points, end exclusive"
                )
            if found.isspace():
                raise JointError(f"mention {list(mention.span)} holds only white space")
            mention.text = found
            if mention.anchor is not None:
                mention.anchor = _as_offset(mention.anchor[0]), _as_offset(mention.anchor[1])
                if not mention.start <= mention.anchor[0] < mention.anchor[1] <= mention.end:
                    mention.anchor = None  # the mention was moved
            if mention.candidates is not None:
                check_type(mention.candidates, list | tuple | set, "a mention's `candidates`", "a list of ids")
                mention.candidates = list(map(str, mention.candidates))
        if self.rejected_spans or any(mention.confirmed or mention.placed for mention in self.mentions):
            self.layers = frozenset({*self.layers, Layer.MENTIONS, Layer.REVIEWED})
        for span in self.rejected_spans:
            self._check_span("rejected span", span)
        if self.quotes:
            self.layers = frozenset({*self.layers, Layer.QUOTES})
        for quote in self.quotes:
            self._check_span("quote", quote.span)
        for name, spans in (("word", self.words), ("sentence", self.sentences)):
            try:
                self._check_in_order(name, spans or [])
            except (TypeError, IndexError, KeyError):
                raise JointError(f"`{name}s` must be a list of (start, end) offsets") from None
        if self.speakers is not None and len(self.speakers) != len(self.sentences or ()):
            raise JointError("`speakers` needs one entry for each of `sentences`")

    # These six import their modules when they are called, since those build on this one.

    def to_dict(self) -> dict[str, Any]:
        """Return the document as a record in the layout of JSON Lines."""
        from joint.formats.jsonl import to_record

        return to_record(self)

    @staticmethod
    def from_dict(record: dict[str, Any]) -> "Document":
        """Make a Document from a record in the layout of JSON Lines."""
        from joint.formats.jsonl import from_record

        return from_record(record)

    def resolved(
        self, *, confidence: float = CONFIDENCE, pronouns: Collection[str] = THIRD_PERSON, linked_only: bool = False
    ) -> "Revision":
        """Return the text with names for its pronouns, as "Curie's book" for "her book", and a map between offsets.

        A pronoun is replaced if each mention from it back to the name has a `chain_score` of at least `confidence`.
        `pronouns` are among he, she, it, they, I, you and we, each with all its forms. `linked_only` leaves the chains
        with no entity alone.
        """
        from joint.rewrite.resolving import resolved

        return resolved(self, confidence, pronouns, linked_only)

    def resolved_text(
        self, *, confidence: float = CONFIDENCE, pronouns: Collection[str] = THIRD_PERSON, linked_only: bool = False
    ) -> str:
        """Return the text of `resolved`."""
        return self.resolved(confidence=confidence, pronouns=pronouns, linked_only=linked_only).text

    def chunks(
        self,
        max_words: int = CHUNK_WORDS,
        *,
        confidence: float = CONFIDENCE,
        pronouns: Collection[str] = THIRD_PERSON,
        linked_only: bool = False,
        min_score: float = MIN_SCORE,
    ) -> list["Chunk"]:
        """Return the text, cut at headings and messages, then between turns and paragraphs, and last between sentences.

        A link counts if its score is at least `min_score`. The other options are those of `resolved`. Ids for what the
        KB lacks hold across documents if this one comes from `joint.identify`.
        """
        from joint.inference.identities import identified
        from joint.rewrite.chunks import chunks

        is_identified = any(mention.identity for mention in self.mentions)
        [document] = [self] if is_identified else identified([self], min_score)
        revision = self.resolved(confidence=confidence, pronouns=pronouns, linked_only=linked_only)
        return chunks(document, max_words, revision, min_score)

    def _repr_html_(self) -> str:
        from joint.apps.viewer import frame

        return frame(self)

    def _check_types(self) -> None:
        check_type(self.text, str, "a document's text", "a string")
        check_type(self.layers, Collection, "`layers`", "a set")
        if self.language is not None and not is_language_code(self.language):
            raise JointError(f"a language is a code in lower case, such as en or fr, not {self.language!r}")
        check_type(self.extra, Mapping, "`extra`", "a dictionary")
        for name, item_type in (("mentions", Mention), ("components", Mention), ("chains", Chain), ("quotes", Quote)):
            check_type(getattr(self, name), list | tuple, f"`{name}`", "a list")
            for item in getattr(self, name):
                check_type(item, item_type, f"each of `{name}`", f"a {item_type.__name__}")
        for mention in (*self.mentions, *self.components):
            mention.start, mention.end = _as_offset(mention.start), _as_offset(mention.end)
        if not isinstance(self.id, int) and isinstance(self.id, Integral):
            self.id = int(self.id)

    def _shown_layers(self) -> set[Layer]:
        """Return the layers to assume if none is stated."""
        is_shown = {
            Layer.CHAINS: any(mention.chain is not None for mention in self.mentions),
            Layer.LINKS: any(mention.entity for mention in self.mentions),
            Layer.TYPES: any(mention.type for mention in self.mentions),
            Layer.STRUCTURE: bool(self.components) or any(mention.intended for mention in self.mentions),
        }
        return {Layer.SINGLETONS, *(layer for layer in is_shown if is_shown[layer])}

    def _check_span(self, name: str, span: Span) -> None:
        if not 0 <= index(span[0]) < index(span[1]) <= len(self.text):
            raise JointError(f"{name} {list(span)} is empty or outside the text ({len(self.text)} characters)")

    def _check_in_order(self, name: str, spans: list[Span]) -> None:
        previous_end = 0
        for span in spans:
            self._check_span(name, span)
            if span[0] < previous_end:
                raise JointError(f"{name} {list(span)} starts before the end of the previous one")
            previous_end = span[1]

    def clusters(self) -> list[list[Mention]]:
        """The mentions of each chain, in text order. A mention with no chain stands alone."""
        groups: dict[object, list[Mention]] = defaultdict(list)
        for mention in sorted(self.mentions, key=lambda m: (m.start, -m.end)):
            groups[("alone", id(mention)) if mention.chain is None else mention.chain].append(mention)
        return list(groups.values())

    def unannotated(self) -> "Document":
        """The text and its segmentation."""
        return replace(self, mentions=[], chains=[], components=[], quotes=[], rejected_spans=[], layers=frozenset())

    def unlabelled(self) -> "Document":
        """The text, its segmentation and the spans, chains and given candidates of its mentions."""
        mentions = [Mention(m.start, m.end, chain=m.chain, candidates=m.candidates) for m in self.mentions]
        return replace(self.unannotated(), mentions=mentions, layers=self.layers & {Layer.MENTIONS})

    def unsegmented(self) -> "Document":
        """The document without its words, sentences and speakers, as raw text comes."""
        return replace(self, words=None, sentences=None, speakers=None)


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise JointError(f"a document may have {MAX_CHARACTERS:,} characters; split this one")


def is_language_code(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch("[a-z]{2,3}", value))


def is_scored(mention: Mention, gold: Document) -> bool:
    """False for an anchor that gives its answer away, as an article's subject does, or whose NIL is in doubt."""
    is_flagged = mention.extra.get("subject") is True or mention.extra.get("unverified") is True
    return not (is_flagged and Layer.PARTIAL in gold.layers)


def _as_offset(value: Any) -> int:
    """A plain int, also for NumPy's, which JSON cannot hold."""
    try:
        return index(value)
    except TypeError:
        raise JointError(f"a mention's offset must be a whole number, not {type(value).__name__}") from None


def chain_numbers(document: Document) -> list[int]:
    """Return the index of each mention's chain in `clusters`."""
    number = {id(mention): place for place, cluster in enumerate(document.clusters()) for mention in cluster}
    return [number[id(mention)] for mention in document.mentions]
