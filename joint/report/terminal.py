"""A linked Document, and scores, for a terminal."""

from collections import defaultdict

import regex
from rich.console import Console
from rich.table import Table
from rich.text import Text

from joint.document import Document, Mention

_COLOURS = ("cyan", "green", "yellow", "magenta", "blue", "red")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_CONTROL = regex.compile(r"[[\p{Cc}\p{Cs}]--[\n\t]]", regex.V1)
_MENTIONS_SHOWN = 6


def _plain(text: str, style: str = "") -> Text:
    """Users' text must not drive the terminal, nor be read as markup."""
    return Text(_CONTROL.sub("\ufffd", text.replace("\r\n", "\n")), style)


def show_document(document: Document, console: Console) -> None:
    """The text with its chains and linked mentions in brackets, then a row for each chain."""
    clusters = [c for c in document.clusters() if len(c) > 1 or c[0].entity]
    if document.id not in (None, "-"):
        console.rule(_plain(str(document.id)))
    console.print(_bracketed(document.text, clusters))
    if not clusters:
        return
    chains = {chain.id: chain for chain in document.chains}
    table = Table("", "Mentions", "Entity", "p", "Runners-up", box=None, header_style="dim")
    for column in table.columns:
        column.overflow = "fold"
    for number, cluster in enumerate(clusters):
        chain = chains[cluster[0].chain or 0]
        texts = list(dict.fromkeys(" ".join(mention.text.split()) for mention in cluster))
        table.add_row(
            Text(str(number + 1), _colour(number)),
            _plain(", ".join(texts[:_MENTIONS_SHOWN]) + ", …" * (len(texts) > _MENTIONS_SHOWN), _colour(number)),
            _plain(" / ".join(dict.fromkeys(mention.entity or "NIL" for mention in cluster)), "bold"),
            f"{chain.score:.2f}",
            _plain(", ".join(f"{c.entity} {c.score:.2f}" for c in chain.candidates[:2] if c.score >= 0.01), "dim"),
        )
    console.print("", table, "", sep="\n")


def _colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def _bracketed(text: str, clusters: list[list[Mention]]) -> Text:
    marked = [(mention, number) for number, cluster in enumerate(clusters) for mention in cluster]
    opening, closing = defaultdict(list), defaultdict(list)
    for mention, number in sorted(marked, key=lambda pair: (pair[0].start, -pair[0].end)):
        opening[mention.start].append(number)
        closing[mention.end].insert(0, number)
    result, position, inside = Text(), 0, list[int]()
    for offset in sorted({*opening, *closing, len(text)}):
        result.append(_plain(text[position:offset], _colour(inside[-1]) if inside else ""))
        for number in closing[offset]:
            result.append("]" + str(number + 1).translate(_SUBSCRIPTS), _colour(number))
            del inside[len(inside) - 1 - inside[::-1].index(number)]
        for number in opening[offset]:
            result.append("[", _colour(number))
            inside.append(number)
        position = offset
    return result


def show_scores(scores: dict[str, float], console: Console) -> None:
    table = Table("", "P", "R", "F1", "Mean size", box=None)
    for column in table.columns[1:]:
        column.justify = "right"
    parts = ("_precision", "_recall", "_f1")
    for name in dict.fromkeys(key.rpartition("_")[0] for key in scores if key.endswith(parts)):
        percentages = [f"{100 * scores[name + part]:.1f}" if name + part in scores else "" for part in parts]
        size = scores.get(f"{name}_mean_size")
        table.add_row(name, *percentages, "" if size is None else f"{size:.1f}")
    console.print(table)
