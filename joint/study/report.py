"""The folder that `joint analyze` writes."""

import json
from dataclasses import asdict
from pathlib import Path

from joint.atomic import replacing
from joint.evaluation.bootstrap import RESAMPLES
from joint.study.plots import plot_quintiles, plot_strategies
from joint.study.study import Study, Table
from joint.study.tables import to_latex, to_markdown, to_records

_PLOTS = {"strategies": plot_strategies, "quintiles": plot_quintiles}
_LEGEND = f"""Scores are percentages, with 95% intervals from {RESAMPLES:,} resamples of the documents.
F1ᵐ scores spans, F1ᵉ links on reference spans, F1ᵐ⁺ᵉ both. Subsets: R, reference mentions; L, found by the
linker; C, in a predicted chain of two or more; C(ref), in a gold one; `+` intersects them. Corrections and
degradations count against `independent`, and [changes.md](changes.md) shows each in context.
"""


def write_study(study: Study, settings: dict[str, str], folder: Path, to_wandb: bool = False) -> None:
    tables = study.tables()
    settings = {"protocol": study.protocol, "documents": str(len(study.cases))} | settings
    about = to_markdown(Table("Settings", ["setting", "value"], [list(item) for item in settings.items()]))
    images = [f"![{tables[name].title}]({name}.png)\n" for name in _PLOTS]
    record = {
        "settings": settings,
        "tables": {name: to_records(table) for name, table in tables.items()},
        "changes": {strategy: list(map(asdict, changes)) for strategy, changes in study.changes.items()},
    }
    files = {
        "report.md": "\n".join(["# What chains add\n", _LEGEND, about, *images, *map(to_markdown, tables.values())]),
        "report.json": json.dumps(record, indent=1) + "\n",
        "changes.md": "\n".join(["# Corrections and degradations\n", *map(to_markdown, _change_tables(study))]),
        **{f"tables/{name}.tex": to_latex(table) for name, table in tables.items()},
    }
    for name, content in files.items():
        with replacing(folder / name) as scratch:
            scratch.write_text(content, encoding="utf-8", errors="replace")
    for name, plot in _PLOTS.items():
        with replacing(folder / f"{name}.png") as scratch:
            plot(tables[name]).savefig(scratch, format="png", dpi=150)
    if to_wandb:
        _log(tables, settings, folder)


def _change_tables(study: Study) -> list[Table]:
    return [
        Table(
            strategy,
            ["document", "mention", "gold", "alone", "with the chain", "outcome"],
            [
                [
                    c.document,
                    c.context,
                    *(e or "NIL" for e in (c.gold, c.before, c.after)),
                    c.configuration or "degraded",
                ]
                for c in changes
            ],
        )
        for strategy, changes in study.changes.items()
    ]


def _log(tables: dict[str, Table], settings: dict[str, str], folder: Path) -> None:
    import pandas as pd
    import wandb

    from joint.tracking import wandb_settings

    with wandb.init(dir=folder, job_type="analysis", config=settings, **wandb_settings()) as run:
        run.log(
            {f"tables/{name}": wandb.Table(dataframe=pd.json_normalize(to_records(t))) for name, t in tables.items()}
            | {f"plots/{name}": wandb.Image(str(folder / f"{name}.png")) for name in _PLOTS}
        )
