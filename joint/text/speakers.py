"""Speakers that come with a document. Their names are written into its text, so that it reads as a transcript."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from joint.document import Document, Span
from joint.text.edits import Edit, Revision, revised
from joint.text.segmentation import find_words, split_words_at
from joint.text.turns import Conversation, Turn, address_in_turn

_JOINT = regex.compile(r"(?<=\p{Ll})(?<!Ma?c)(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|_")  # as in "JFKennedy"
_LONGEST_NAME = 60


def spoken_name(speaker: str) -> str:
    name = speaker if " " in speaker else _JOINT.sub(" ", speaker)
    return " ".join(name[:_LONGEST_NAME].split())


def given_turns(document: Document) -> Conversation:
    conversation = Conversation()
    for (start, _), speaker in _changes_of_speaker(document):
        conversation.turns.append(Turn(start, speaker))
        if speaker and (label := _label_at(start, speaker, document.text)):
            conversation.labels[label] = speaker
    address_in_turn(conversation.turns)
    return conversation


def with_labels(document: Document, form: str = "{}: ") -> tuple[Document, Revision]:
    """Write the speaker's name before each turn that lacks it, as a sentence of its own."""
    turns = {
        sentence: speaker
        for sentence, speaker in _changes_of_speaker(document)
        if speaker and find_words(spoken_name(speaker)) and not _label_at(sentence[0], speaker, document.text)
    }
    edits = [Edit(start, start, "\n\n" + form.format(spoken_name(speaker))) for (start, _), speaker in turns.items()]
    revision = Revision(document.text, edits)
    if not edits:
        return document, revision

    words = document.words and split_words_at(document.words, list(turns), document.text)
    labelled = revised(replace(document, words=words), revision)
    sentences = list(zip(labelled.sentences or (), labelled.speakers or (), strict=True))
    added: list[Span] = []
    for (start, end), speaker in zip(revision.new_spans, turns.values(), strict=True):
        label = [(start + first, start + stop) for first, stop in find_words(revision.text[start:end])]
        sentences.append(((label[0][0], label[-1][1]), speaker))
        added += label
    spans, speakers = zip(*sorted(sentences, key=lambda pair: pair[0]), strict=True)
    words = labelled.words and sorted([*labelled.words, *added])
    return replace(labelled, words=words, sentences=list(spans), speakers=list(speakers)), revision


def _changes_of_speaker(document: Document) -> Iterator[tuple[Span, str | None]]:
    """The first sentence of each turn."""
    previous = None
    for sentence, speaker in zip(document.sentences or (), document.speakers or (), strict=False):
        if speaker != previous:
            yield sentence, speaker
        previous = speaker


def _label_at(start: int, speaker: str, text: str) -> Span | None:
    name = spoken_name(speaker)
    end = start + len(name)
    return (start, end) if name and text[start : end + 1].lower() == f"{name.lower()}:" else None
