"""Other tellings of a labelled story, whose labels follow from its own: with other names, in the first person, as a
transcript, and as a few sentences that stand by themselves."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from random import Random

import regex

from joint import Document, Mention, Quote
from joint.document import Layer
from joint.lang import ENGLISH, en
from joint.lang.pronouns import Pronoun
from joint.text.edits import Edit, Revision, revised
from joint.text.names import name_around_head
from joint.text.quotations import find_quotations
from joint.training.data.passages import passages
from joint.votes.alignment import head_of
from scripts.data.made_text.referents import Names

_FIRST_PERSON = {"he": "I", "she": "I", "him": "me", "his": "my", "himself": "myself", "herself": "myself"}
_BEFORE_A_SUBJECT = regex.compile(
    r"""(?:^|[^\w\s]|\b(?:and|but|that|when|as|if|while|which|whom|before|until|then|so|had|what|where)|["”]\s\w+)\s*$""",
    regex.IGNORECASE,
)
_LONGEST_PAUSE, _FEWEST_TURNS = 500, 5  # characters of narration within a scene, and its turns
_EXCERPT_WORDS = 15, 25, 40, 70


def renamed(story: Document, names: Names, random: Random) -> Document:
    """Give the people other names, so that a model cannot learn the cast by heart."""
    genders, new = _genders(story), dict[str, str]()
    for mention in sorted(story.mentions, key=lambda mention: -len(mention.text)):
        words = _name_of(mention).replace(".", "").split()
        own = [word for word in words if word.lower() not in ENGLISH.titles and word.istitle() and len(word) > 2]
        for word in own if mention.chain in genders else ():
            is_surname = word == words[-1] and len(words) > 1
            new.setdefault(word, random.choice(names.last if is_surname else names.first[genders[mention.chain]]))
    new = {old: name for old, name in new.items() if not regex.search(rf"\b{regex.escape(old.lower())}\b", story.text)}
    words = regex.finditer(r"\p{Lu}\w+", story.text)
    return revised(
        story, Revision(story.text, [Edit(word.start(), word.end(), new[word[0]]) for word in words if word[0] in new])
    )


def in_first_person(story: Document) -> Document:
    """Let the speaker who is narrated most tell the story."""
    quotations, speakers = find_quotations(story.text), {quote.speaker for quote in story.quotes}
    narrated = [m for m in story.mentions if not any(start < m.start < end for start, end in quotations)]
    counts = Counter(mention.chain for mention in narrated if mention.chain in speakers)
    if not counts:
        return story
    [(narrator, _)] = counts.most_common(1)
    own = [m for m in narrated if m.chain == narrator and m.text.split()[0].lower() not in ENGLISH.indefinite_articles]
    owning = _phrase_starts(story)
    return _reworded(story, [(m, _first_person(m, story.text, owning)) for m in own], "pronoun")


def _first_person(mention: Mention, text: str, owning: set[int]) -> str:
    before = text[max(mention.start - 20, 0) : mention.start]
    if mention.text.lower() in _FIRST_PERSON:
        word = _FIRST_PERSON[mention.text.lower()]
    elif _is_possessive(mention, owning):
        word = "my"
    else:
        word = "I" if mention.kind != "pronoun" and _BEFORE_A_SUBJECT.search(before) else "me"
    return word.capitalize() if before.rstrip().endswith(".") else word


def as_transcripts(story: Document, random: Random) -> Iterator[Document]:
    """Yield each scene's speech alone, with a label before each turn."""
    called = defaultdict[int | None, list[str]](list)
    for mention in story.mentions:
        called[mention.chain] += filter(None, [_name_of(mention)])
    labels = {chain: random.choice(own) for chain, own in called.items() if own}
    for scene in _scenes([quote for quote in story.quotes if quote.speaker is not None]):
        turns = [(speaker, list(quotes)) for speaker, quotes in groupby(scene, lambda quote: quote.speaker)]
        if len(turns) >= _FEWEST_TURNS and all(speaker in labels for speaker, _ in turns):
            yield _transcript(story, turns, labels)


def _scenes(quotes: list[Quote]) -> list[list[Quote]]:
    scenes: list[list[Quote]] = []
    for quote in quotes:
        if not scenes or quote.start - scenes[-1][-1].end > _LONGEST_PAUSE:
            scenes.append([])
        scenes[-1].append(quote)
    return scenes


def _transcript(
    story: Document, turns: list[tuple[int | None, list[Quote]]], labels: dict[int | None, str]
) -> Document:
    text, mentions = "", []
    for speaker, quotes in turns:
        label = labels[speaker]
        last_word = len(text) + label.rfind(" ") + 1, len(text) + len(label)
        mentions.append(Mention(len(text), last_word[1], type="person", chain=speaker, kind="name", head=last_word))
        text += f"{label}:"
        for start, end in ((quote.start + 1, quote.end - 1) for quote in quotes):
            shift = len(text) + 1 - start
            mentions += [_shifted(m, shift) for m in story.mentions if start <= m.start and m.end <= end]
            text += " " + regex.sub(r'[\n"]', " ", story.text[start:end])
        text = regex.sub(r",$", ".", text) + "\n"
    return Document(text, story.id, mentions, layers=story.layers - {Layer.QUOTES})


def _shifted(mention: Mention, shift: int) -> Mention:
    start, end = head_of(mention)
    return replace(
        mention, start=mention.start + shift, end=mention.end + shift, text="", head=(start + shift, end + shift)
    )


def as_excerpts(story: Document, names: Names, random: Random) -> Iterator[Document]:
    """Yield a few sentences about two people or more. Whoever is first called "he" or "she" there gets a name."""
    for excerpt in passages(story, random.choice(_EXCERPT_WORDS)):
        genders, owning = _genders(excerpt), _phrase_starts(excerpt)
        people = [cluster for cluster in excerpt.clusters() if cluster[0].type == "person"]
        has_pronoun_left = any(_gender_of(mention) for cluster in people for mention in cluster[1:])
        if len(people) < 2 or not has_pronoun_left or excerpt.text.count('"') % 2:
            continue
        first_mentions = [cluster[0] for cluster in people if _gender_of(cluster[0]) and cluster[0].chain in genders]
        wordings = []
        for mention in first_mentions:
            name = random.choice(names.first[genders[mention.chain]])
            name = random.choice([name, name, f"{name} {random.choice(names.last)}"])
            wordings.append((mention, f"{name}'s" if _is_possessive(mention, owning) else name))
        if not any(mention.text.endswith(en.REFLEXIVE_ENDINGS) for mention in first_mentions):
            yield _reworded(excerpt, wordings, "name")


def _reworded(story: Document, wordings: list[tuple[Mention, str]], kind: str) -> Document:
    """Put other words in the places of some mentions. The mentions inside those are gone."""
    outermost: list[tuple[Mention, str]] = []
    for mention, words in sorted(wordings, key=lambda pair: (pair[0].start, -pair[0].end)):
        if not outermost or outermost[-1][0].end <= mention.start:
            outermost.append((mention, words))
    spans = [mention.span for mention, _ in outermost]
    kept = [m for m in story.mentions if not any(start <= m.start and m.end <= end for start, end in spans)]
    revision = Revision(story.text, [Edit(*mention.span, words) for mention, words in outermost])
    story, added = revised(replace(story, mentions=kept), revision), []
    for (start, end), (mention, words) in zip(revision.new_spans, outermost, strict=True):
        head = start, start + len(words.split()[0].removesuffix("'s"))
        added.append(Mention(start, end, type=mention.type, chain=mention.chain, kind=kind, head=head))
    return replace(story, mentions=list({mention.span: mention for mention in (*story.mentions, *added)}.values()))


def _gender_of(mention: Mention) -> str | None:
    return {Pronoun.HE: "he", Pronoun.SHE: "she"}.get(ENGLISH.pronouns.get(mention.text.lower(), Pronoun.NONE))


def _genders(story: Document) -> dict[int | None, str]:
    """Return the commoner pronoun of each chain that has either."""
    counts = Counter((mention.chain, gender) for mention in story.mentions if (gender := _gender_of(mention)))
    return dict(pair for pair, _ in reversed(counts.most_common()))


def _name_of(mention: Mention) -> str:
    is_named = mention.kind == "name" and mention.type == "person"
    span = name_around_head(mention.text, head_of(mention)[0] - mention.start) if is_named else None
    return " ".join(mention.text[slice(*span)].split()) if span else ""


def _phrase_starts(story: Document) -> set[int]:
    return {mention.start for mention in story.mentions if len(mention.text.split()) > 1}


def _is_possessive(mention: Mention, phrase_starts: set[int]) -> bool:
    word = mention.text.lower()
    owns = word == "her" and mention.start in phrase_starts
    return owns or word in en.POSSESSIVE_PRONOUNS or word.endswith(ENGLISH.possessive_endings)
