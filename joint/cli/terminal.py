"""A linked Document, and scores, for a terminal."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import regex
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from joint.document import Document, Layer, Mention

_COLOURS = ("cyan", "green", "yellow", "magenta", "blue", "red")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_CONTROL = regex.compile(r"[[\p{Cc}\p{Cs}]--[\n\t]]", regex.V1)
_MENTIONS_SHOWN = 6


def _plain(text: str, style: str = "") -> Text:
    """Users' text must not drive the terminal, nor be read as markup."""
    return Text(_CONTROL.sub("\ufffd", text.replace("\r\n", "\n")), style)


def show_document(document: Document, console: Console) -> None:
    """The text with its chains and linked mentions in brackets, then a row for each chain."""
    clusters = [c for c in document.clusters() if len(c) > 1 or c[0].entity or Layer.STRUCTURE in document.layers]
    if document.id not in (None, "-"):
        console.rule(_plain(str(document.id)))
    console.print(_bracketed(document.text, clusters))
    if not clusters:
        return

    def unlinked(mention: Mention) -> str:
        return "NIL" if Layer.LINKS in document.layers else " → ".join(filter(None, (mention.type, mention.intended)))

    chains = {chain.id: chain for chain in document.chains}
    table = _table("", "Mentions", "Entity", "p", "Runners-up")
    for number, cluster in enumerate(clusters):
        chain = chains[cluster[0].chain or 0]
        texts = list(dict.fromkeys(" ".join(mention.text.split()) for mention in cluster))
        table.add_row(
            Text(str(number + 1), _colour(number)),
            _plain(", ".join(texts[:_MENTIONS_SHOWN]) + ", …" * (len(texts) > _MENTIONS_SHOWN), _colour(number)),
            _plain(" / ".join(dict.fromkeys(mention.entity or unlinked(mention) for mention in cluster)), "bold"),
            "" if chain.score is None else f"{chain.score:.2f}",
            _plain(", ".join(f"{c.entity} {c.score:.2f}" for c in chain.candidates[:2] if c.score >= 0.01), "dim"),
        )
    console.print("", table, "", sep="\n")


def _colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def _bracketed(text: str, clusters: list[list[Mention]]) -> Text:
    marked = [(mention, number) for number, cluster in enumerate(clusters) for mention in cluster]
    opening, closing = defaultdict(list), defaultdict[int, list[int]](list)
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


def show_rows(columns: Sequence[str], rows: Iterable[Sequence[str]], console: Console) -> None:
    table = _table(*columns)
    for row in rows:
        table.add_row(*map(_plain, row))
    console.print(table)


def _table(*columns: str) -> Table:
    return Table(*(Column(column, overflow="fold") for column in columns), box=None, header_style="dim")


def show_scores(scores: dict[str, float], console: Console) -> None:
    """The system's scores, then its link scores beside the dictionary's. Brackets hold 95% intervals."""

    def percent(key: str, sign: str = "") -> str:
        return f"{100 * scores[key]:{sign}.1f}" if key in scores else ""

    def interval(key: str) -> str:
        return f"[{percent(key + '_low')}, {percent(key + '_high')}]" if key + "_low" in scores else ""

    parts = ("_precision", "_recall", "_f1")
    own = [key for key in scores if key.endswith(parts) and not key.startswith("dictionary_")]
    rows, comparisons = [], []
    for name in dict.fromkeys(key.rpartition("_")[0] for key in own):
        f1, size = f"{name}_f1", scores.get(f"{name}_mean_size")
        percentages = [percent(name + part) for part in parts]
        rows.append([name, *percentages, interval(f1), "" if size is None else f"{size:.1f}"])
        if (gain := f"{f1}_gain") in scores:
            dictionary = f"{percent(f'dictionary_{f1}')} {interval(f'dictionary_{f1}')}"
            comparisons.append([name, percent(f1), dictionary, f"{percent(gain, '+')} {interval(gain)}"])
    _show_figures(["P", "R", "F1", "95% interval", "Mean size"], rows, console)
    if comparisons:
        console.print()
        _show_figures(["F1", "Dictionary", "Gain"], comparisons, console)
    for name in ("calibration_error", "gold_mention_calibration_error"):
        if name in scores:
            console.print(f"{name}: {scores[name]:.3f}")
    if "slot_error_rate" in scores:
        console.print(f"Slot error rate: {100 * scores['slot_error_rate']:.1f}")


def show_change(before: dict[str, float], after: dict[str, float], names: Sequence[str], console: Console) -> None:
    """Two models' scores on the same documents."""

    def figure(scores: dict[str, float], key: str) -> str:
        if key not in scores:
            return ""
        bounds = [f"{100 * scores[key + end]:.0f}" for end in ("_low", "_high") if key + end in scores]
        value = f"{100 * scores[key]:.1f}"
        return f"{value} [{', '.join(bounds)}]" if bounds else value

    rows = [
        [name, figure(before, name), figure(after, name), figure(after, f"dictionary_{name}")]
        for name in names
        if name in after
    ]
    show_rows(["", "Before", "After", "Dictionary"], rows, console)


def _show_figures(columns: list[str], rows: list[list[str]], console: Console) -> None:
    table = Table("", *(Column(column, justify="right") for column in columns), box=None)
    for row in rows:
        table.add_row(*map(Text, row))
    console.print(table)
