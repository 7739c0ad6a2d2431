"""The study's tables as Markdown, LaTeX and plain records."""

import re
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from joint.evaluation.bootstrap import Estimate
from joint.study.study import Cell, Table

_LATEX = {c: "\\" + c for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "ᵐ": "$^m$",
    "⁺": "$^+$",
    "ᵉ": "$^e$",
}


def _shown(cell: Cell, escape: Callable[[str], str]) -> str:
    if isinstance(cell, Estimate):
        return f"{100 * cell.value:.1f} [{100 * cell.low:.1f}, {100 * cell.high:.1f}]"
    if isinstance(cell, float):
        return f"{cell:.3f}"
    return "-" if cell is None else escape(str(cell))


def _shown_rows(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    return [list(map(escape, table.columns)), *([_shown(cell, escape) for cell in row] for row in table.rows)]


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


def _escape_latex(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def to_markdown(table: Table) -> str:
    rows = _shown_rows(table, _escape_markdown)
    rows.insert(1, ["---"] * len(table.columns))
    return f"## {table.title}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def to_latex(table: Table) -> str:
    """A float that needs the booktabs package."""
    header, *body = (" & ".join(row) + r" \\" for row in _shown_rows(table, _escape_latex))
    lines = [
        r"\begin{table}\centering\small",
        rf"\caption{{{_escape_latex(table.title)}}}",
        rf"\begin{{tabular}}{{{'l' * len(table.columns)}}}",
        *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def to_records(table: Table) -> list[dict[str, Any]]:
    return [
        {
            name: asdict(cell) if isinstance(cell, Estimate) else cell
            for name, cell in zip(table.columns, row, strict=True)
        }
        for row in table.rows
    ]
