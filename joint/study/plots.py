"""The study's plots."""

from matplotlib.figure import Figure

from joint.evaluation.bootstrap import Estimate
from joint.study.study import Table


def plot_strategies(table: Table) -> Figure:
    figure = Figure(figsize=(9, 3), layout="constrained")
    for column, axes in enumerate(figure.subplots(1, 3, sharey=True), 1):
        for place, row in enumerate(table.rows):
            if isinstance(score := row[column], Estimate):
                axes.hlines(place, 100 * score.low, 100 * score.high, color=f"C{place}")
                axes.plot(100 * score.value, place, "o", color=f"C{place}")
        axes.set_yticks(range(len(table.rows)), [str(row[0]) for row in table.rows])
        axes.set(title=table.columns[column], xlabel="F1$^e$, with its 95% interval")
    return figure


def plot_quintiles(table: Table) -> Figure:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for strategy in dict.fromkeys(row[0] for row in table.rows):
        scores = [row[-1] for row in table.rows if row[0] == strategy]
        values = [100 * score.value if isinstance(score, Estimate) else float("nan") for score in scores]
        axes.plot(range(1, 6), values, "o-", label=strategy)
    axes.set(xlabel="Quintile of the place in the gold chain", ylabel="F1$^e$", xticks=range(1, 6))
    figure.legend(loc="outside right upper")
    return figure
