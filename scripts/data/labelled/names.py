"""A corpus that marks bare names, carried over to the whole noun phrases that a teacher finds in it.

The network never finds "Garibaldi" in "the firm Garibaldi" by itself, so the name's type has to go to the phrase.
"""

from dataclasses import replace

from joint import Document, Mention
from joint.document import Layer, Span
from joint.lang import Language, language_of
from joint.text.segmentation import find_words
from joint.votes.alignment import head_of

_LAYERS = frozenset({Layer.MENTIONS, Layer.PARTIAL, Layer.TYPES})
_ALWAYS_MARKED = {"person", "place", "organization"}  # so a phrase of such a type with no mark in it is no name


def over(gold: Document, found: Document) -> Document:
    """Return the teacher's phrases, with the kinds, types and heads that the gold names give them."""
    language = language_of(gold.language)
    unnamed, named = {mention.span: mention for mention in found.mentions}, dict[Span, Mention]()
    for name in sorted(gold.mentions, key=lambda name: name.start - name.end):
        holders = (phrase for phrase in unnamed.values() if _is_named_by(phrase, name, gold.text, language))
        phrase = min(holders, key=lambda phrase: phrase.end - phrase.start, default=name)
        unnamed.pop(phrase.span, None)
        head = phrase.head if _is_headed_in(phrase, name) and phrase is not name else _head_of_name(name, language)
        kind = None if name.type == "time" else "name"
        named.setdefault(phrase.span, Mention(*phrase.span, type=name.type, kind=kind, head=head))
    others = [_without_name(phrase, gold.mentions) for phrase in unnamed.values() if phrase.span not in named]
    return Document(gold.text, gold.id, [*named.values(), *others], layers=_LAYERS, language=gold.language)


def _is_headed_in(phrase: Mention, name: Mention) -> bool:
    return name.start <= head_of(phrase)[0] < name.end


def _is_named_by(phrase: Mention, name: Mention, text: str, language: Language) -> bool:
    """Tell whether the name heads the phrase, or follows its noun directly."""
    if not (phrase.start <= name.start and name.end <= phrase.end):
        return False
    before, after = (_words(part, language) for part in (text[phrase.start : name.start], text[name.end : phrase.end]))
    if not language.coordinators.isdisjoint([*before, *after[:1]]):
        return False
    follows_noun = language.after_head.isdisjoint(before[1:]) and {",", "(", ":"}.isdisjoint(before)
    is_namesake = (phrase.type == "person") != (name.type == "person")  # as an airport is of a statesman
    return _is_headed_in(phrase, name) or (follows_noun and not is_namesake and name.type != "time")


def _words(text: str, language: Language) -> list[str]:
    return [text[start:end].lower().replace("’", "'") for start, end in find_words(text, language)]


def _head_of_name(name: Mention, language: Language) -> Span | None:
    """Return its last word with a capital before any preposition, as GUM would have it."""
    head = None
    for (start, end), word in zip(find_words(name.text, language), _words(name.text, language), strict=True):
        if head and word in language.after_head and name.type != "person":
            break
        if name.text[start].isupper():
            head = name.start + start, name.start + end
    return head


def _without_name(phrase: Mention, names: list[Mention]) -> Mention:
    """It teaches only its kind, and nothing if it is a part of a name."""
    unlabelled = Mention(*phrase.span)
    if any(name.start <= phrase.start and phrase.end <= name.end for name in names):
        return unlabelled
    is_no_name = phrase.kind == "name" and phrase.type in _ALWAYS_MARKED
    return replace(unlabelled, kind="nominal" if is_no_name else phrase.kind)
