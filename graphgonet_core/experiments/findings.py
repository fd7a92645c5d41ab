"""What the first two studies show, in sentences and as tables of text."""

import pandas as pd

from graphgonet_core.experiments.plan import METHODS
from graphgonet_core.experiments.results import Metric, Results

CLOSE = 0.01  # to the best score


def ratio_finding(results: Results, metric: Metric) -> str | None:
    """How few terms are enough. None if the study has fewer than two ratios."""
    table = results.by_ratio(metric)
    top = table[table["selection"] == "top"]
    if len(top) < 2:
        return None
    enough = top[top["mean"] >= top["mean"].max() - CLOSE].iloc[0]
    return (
        f"Keeping a sample's {enough['terms']:,} most active terms gives {enough['mean']:.1%} "
        f"{metric.replace('_', ' ')}: the fewest that come within a point of the best, {top['mean'].max():.1%}."
    )


def size_finding(results: Results, metric: Metric) -> str | None:
    """Which method does best with all the samples, and how GraphGONet does. None if the study has one row."""
    table = results.by_size(metric)
    if len(table) < 2:
        return None
    scores = table[table["samples"] == table["samples"].max()].set_index("method")["mean"]
    best = scores.idxmax()
    sentences = [
        f"With {table['samples'].max():,} training samples, the highest {metric.replace('_', ' ')} is "
        f"{scores[best]:.1%} ({METHODS[best]})."
    ]
    for method, recipe in [("default", "default"), ("paper", "paper's")]:
        if method in scores and method != best:
            sentences.append(f"One GraphGONet network with the {recipe} recipe reaches {scores[method]:.1%}.")
    return " ".join(sentences)


def score_table(cells: pd.Series, rows: pd.Series, columns: pd.Series, seeds: pd.Series) -> pd.DataFrame:
    """`cells` under their `rows` and `columns`, in the order given, and each row's numbers of `seeds`."""
    table = cells.groupby([rows, columns]).first().unstack(fill_value="").loc[rows.unique(), columns.unique()]
    counts = seeds.groupby(rows).agg(lambda counts: " or ".join(map(str, sorted(set(counts)))))
    return table.assign(Seeds=counts).rename_axis(index=None, columns=None)
