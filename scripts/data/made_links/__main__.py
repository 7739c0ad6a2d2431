"""Make linked documents from real sentences and a KB's facts, labelled by construction. Prints JSON Lines."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from random import Random

import regex

import joint
from joint import Document
from joint.formats import jsonl
from joint.kb.indexes.aliases import base_name
from joint.kb.store import EntityStore
from joint.lang import FRENCH
from scripts.data.made_links import french
from scripts.data.made_links.conversations import Conversations
from scripts.data.made_links.facts import PERSON, Bearer, by_short_name, read_bearers
from scripts.data.made_links.frames import Frames
from scripts.data.made_links.later_clues import LaterClues
from scripts.data.made_links.qualified_names import QualifiedNames
from scripts.running import run

_LONG_TALKS = (100, 100, 150, 150, 200, 300, 400, 600, 900, 1500)  # turns
_ENOUGH_FOR_NAMESAKES = 20_000  # entities
_SHORT_FOR_A_LONG = 100  # conversations
_BEARERS_OF_A_FIRST_NAME = 25


def people_names(bearers: list[Bearer]) -> tuple[list[str], list[str]]:
    """Return common first names, and surnames."""
    names = [base_name(bearer.entity.name).split() for bearer in bearers if bearer.sort == PERSON]
    names = [words for words in names if len(words) == 2 and all(word.isalpha() and word.istitle() for word in words)]
    counts = Counter(first for first, _ in names)
    common = min(_BEARERS_OF_A_FIRST_NAME, max(counts.values(), default=1))
    first_names = [name for name, count in counts.items() for _ in range(int((count / common) ** 0.5))]
    return first_names, sorted({last for _, last in names})


def made(options: argparse.Namespace) -> Iterator[Document]:
    random, kb = Random(options.seed), EntityStore(options.kb)
    texts = chain.from_iterable(map(joint.read, options.texts))
    avoided = {word for path in options.avoid for case in joint.read(path) for word in regex.findall(r"\w+", case.text)}
    if kb.manifest.language == FRENCH.code:
        french_clues = french.later_clues(kb, list(texts), avoided, random, options.held_out)
        yield from (french_clues.document() for _ in range(options.later_clues))
        return
    bearers = read_bearers(kb)
    frames = Frames.of(texts, bearers)
    names = {name: own for name, own in by_short_name(bearers.values()).items() if name not in avoided}

    if len(kb) < _ENOUGH_FOR_NAMESAKES:
        print(f"{options.kb} has too few namesakes, so only conversations are made.", file=sys.stderr)
    else:
        clues = LaterClues(names, frames, random, options.held_out)
        yield from (clues.document() for _ in range(options.later_clues))
        qualified = QualifiedNames(names, list(bearers.values()), frames, random)
        yield from (qualified.document() for _ in range(options.qualified_names))
    if options.conversations:
        conversations = Conversations(*people_names(list(bearers.values())), frames, random)
        yield from (conversations.document() for _ in range(options.conversations))
        yield from map(conversations.long_talk, _LONG_TALKS[: options.conversations // _SHORT_FOR_A_LONG])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.data.made_links", description=__doc__)
    parser.add_argument("texts", nargs="+", help="files whose sentences are used; some must link to the KB")
    parser.add_argument("--kb", required=True, help="a built Wikipedia KB; a French one gives only later clues")
    parser.add_argument("--later-clues", type=int, default=70_000)
    parser.add_argument("--qualified-names", type=int, default=8_000)
    parser.add_argument("--conversations", type=int, default=13_000)
    parser.add_argument("--avoid", nargs="+", default=[], help="test cases, whose words are never the ambiguous name")
    parser.add_argument(
        "--held-out", action="store_true", help="describe the tenth of entities that are otherwise left out"
    )
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for number, document in enumerate(made(options)):
        document.id = f"made-links-{options.seed}-{number}"
        sys.stdout.buffer.write(jsonl.dumps(document).encode())


if __name__ == "__main__":
    run(main)
