"""Other ways to lay a training document out: as a transcript, in capitals, or spaced as people type."""

from collections import Counter, defaultdict
from dataclasses import replace
from random import Random

import regex

from joint.document import Document, Mention
from joint.lang import ENGLISH, language_of
from joint.lang.pronouns import Pronoun
from joint.text.edits import Edit, Revision, revised
from joint.text.quotations import find_quotations
from joint.text.speakers import given_turns, with_labels
from joint.training.augment.views import is_free, with_text

_TOKEN_SPACING = regex.compile(rf" (?=[,.;:!?)\]”’%]|(?:{ENGLISH.clitic_pattern})\b|' )|(?<=[(\[“‘$]) ")
_SPACED_STOP = regex.compile(r"\w [.,] ")
_MANY = 5


def as_transcript(document: Document) -> Document:
    """The given speakers' names are in its text, as in prediction. Each is a mention in the chain of its "I"."""
    document, labelling = with_labels(document)
    if not labelling.new_spans:
        return document
    conversation, firsts = given_turns(document), _first_persons(document)
    unused = 1 + max((mention.chain or 0 for mention in document.mentions), default=0)
    chains = {speaker: unused + number for number, speaker in enumerate(dict.fromkeys(conversation.labels.values()))}
    labels = []
    for span, speaker in conversation.labels.items():
        like = firsts.get(speaker, Mention(*span, chain=chains[speaker]))
        if is_free(span, document.mentions):
            labels.append(Mention(*span, type=like.type, chain=like.chain, entity=like.entity, kind="name"))
    return replace(document, mentions=[*document.mentions, *labels])


def _first_persons(document: Document) -> dict[str | None, Mention]:
    """Return an "I" of each speaker, from the chain that has most of theirs."""
    turns, said = given_turns(document).turns, defaultdict(list)
    pronouns = language_of(document.language).pronouns
    for mention in document.mentions:
        if pronouns.get(mention.text.lower()) == Pronoun.I and mention.chain is not None:
            said[next((turn.speaker for turn in reversed(turns) if turn.start <= mention.start), None)].append(mention)
    counts = {speaker: Counter(mention.chain for mention in own) for speaker, own in said.items()}
    return {speaker: max(own, key=lambda mention: counts[speaker][mention.chain]) for speaker, own in said.items()}


def with_closed_spaces(document: Document) -> Document:
    """Close the spaces before punctuation, in a text that has one between all its tokens, as LitBank's has."""
    text = document.text
    if len(_SPACED_STOP.findall(text)) < _MANY:
        return document
    spaces = {space.start() for space in _TOKEN_SPACING.finditer(text)}
    # Between spaces, a single mark that opens looks like one that closes, so only the marked quotes can tell.
    quotations = [*find_quotations(text), *(quote.span for quote in document.quotes if text[quote.start] == "'")]
    inside_marks = {at for start, end in quotations for at in (start + 1, end - 2) if text[at] == " "}
    before_marks = {start - 1 for start, _ in quotations}
    return revised(document, Revision(text, [Edit(at, at + 1, "") for at in (spaces - before_marks) | inside_marks]))


def in_capitals(document: Document, random: Random) -> Document:
    """Put the text's start or its end in capitals, as a headline or a notice is."""
    text, cut = document.text, random.randrange(len(document.text) + 1)
    cut = text.rfind(". ", 0, cut) + 1
    shouted = text[:cut].upper() + text[cut:] if cut and random.random() < 0.5 else text[:cut] + text[cut:].upper()
    return with_text(document, shouted) if len(shouted) == len(text) else document
