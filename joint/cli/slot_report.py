"""The slot error report, for a terminal."""

from typing import Any

from rich.console import Console

from joint.cli.terminal import show_rows


def show_slot_scores(scores: dict[str, Any], with_errors: bool, console: Console) -> None:
    rate = "undefined" if scores["ser"] is None else f"{scores['ser']:.1%}"
    console.print(f"SER {rate}: a cost of {scores['cost']:g} over {scores['references']:,} slots", highlight=False)
    console.print(", ".join(f"{_words(name)} {count:,}" for name, count in scores["counts"].items()), highlight=False)
    for title, rows in (("Type", scores["by_type"]), ("Subtype", scores["by_subtype"] | {"(all)": scores})):
        console.print()
        cells = [
            [
                name,
                *(str(row[key]) for key in ("tp", "fp", "fn")),
                *(f"{100 * row[key]:.1f}" for key in ("precision", "recall", "f")),
            ]
            for name, row in rows.items()
        ]
        show_rows((title, "TP", "FP", "FN", "P", "R", f"F{scores['beta']:g}"), cells, console)
    if with_errors:
        console.print()
        errors = [[_words(e["error"]), _tagged(e["reference"]), _tagged(e["hypothesis"])] for e in scores["errors"]]
        show_rows(("Error", "Reference", "Hypothesis"), errors, console)


def _words(name: str) -> str:
    return name.replace("_", " ")


def _tagged(slot: dict[str, Any] | None) -> str:
    return f"<{slot['type']}> {slot['text']}" if slot else ""
