"""The rule that chooses a cell, and the accuracy of that whole procedure."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from graphgonet_core.snsvm.settings import Cell
from graphgonet_core.validation.intervals import beats_chance, interval
from graphgonet_core.validation.summary import verdict_of

CONNECTED = 0.5  # a module counts as connected when this share of its genes have a neighbour in it

Split = tuple[int, tuple[int, ...]]  # a repeat, and the one or two of its folds that are left out


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """Nested cross-validation: each patient is called by a cell chosen, and fitted, without them.

    Attributes:
        confusion: calls by true class (rows) and called class (columns); each repeat calls each sample.
        choices: the cell that each outer fold chose.
        patients, class_patients: how many there are in all and in each class. Duplicates count as one.
        logistic_regression: its accuracy on the same genes and the first repeat's folds, if known.
    """

    confusion: pd.DataFrame
    choices: tuple[Cell, ...]
    patients: int
    class_patients: tuple[float, ...]
    logistic_regression: float | None

    def __repr__(self) -> str:
        return f"<Validation: {self.accuracy:.1%} of {self.patients:,} patients, {self.verdict}>"

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.confusion) / self.confusion.to_numpy().sum())

    @property
    def interval(self) -> tuple[float, float]:
        """The exact 95% interval for the accuracy, counting patients rather than calls."""
        low, high = interval(self.accuracy * self.patients, self.patients)
        return float(low), float(high)

    @property
    def recall(self) -> pd.Series:
        return np.diag(self.confusion) / self.confusion.sum(axis=1)

    @property
    def balanced_accuracy(self) -> float:
        return float(self.recall.mean())

    @property
    def baselines(self) -> dict[str, float | None]:
        """The accuracy of always naming the `commonest_class`, and of `logistic_regression`."""
        sizes = self.confusion.sum(axis=1)
        commonest = float(sizes.max() / sizes.sum())
        return {"commonest_class": commonest, "logistic_regression": self.logistic_regression}

    @property
    def better_than_chance(self) -> bool:
        return beats_chance(self.balanced_accuracy, self.class_patients)

    @property
    def verdict(self) -> str:
        return verdict_of(self.better_than_chance)

    @property
    def sentence(self) -> str:
        """The verdict and its grounds. It holds no text of the user's."""
        low, high = self.interval
        logistic = self.logistic_regression
        beside = "" if logistic is None else f", and logistic regression {logistic:.0%}"
        return (
            f"The SVM is {self.verdict}. In nested cross-validation it calls {self.accuracy:.0%} of unseen "
            f"samples right (95% interval {low:.0%} to {high:.0%}; {self.balanced_accuracy:.0%} averaged over "
            f"classes). Always naming the commonest class gives {self.baselines['commonest_class']:.0%}{beside}."
        )

    def summary(self) -> dict[str, object]:
        """The figures and the verdict, as plain values."""
        names = "accuracy", "interval", "balanced_accuracy", "baselines", "better_than_chance", "verdict"
        return {name: getattr(self, name) for name in names} | {"recall": self.recall.to_dict()}


def cross_validate(
    calls: dict[Split, np.ndarray], reports: dict[Split, pd.DataFrame], folds: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """Held-out calls at every cell, those at the cell that the other folds chose, and the cells chosen.

    `calls` are those of every fit, and `reports` those of the fits without one fold. The fit without folds
    i and j is an inner fit for both of them, which halves the nested work.
    """

    def held_out_calls(repeat: int, *hidden: int) -> np.ndarray:
        held_out = np.zeros_like(next(iter(calls.values())))
        for fold in set(folds[repeat].tolist()) - set(hidden):
            rows = folds[repeat] == fold
            held_out[rows] = calls[repeat, tuple(sorted([fold, *hidden]))][rows]
        return held_out

    outer = np.array([held_out_calls(repeat) for repeat in range(len(folds))])
    nested, choices = np.empty_like(folds), []
    for repeat, dealt in enumerate(folds):
        for fold in np.unique(dealt).tolist():
            seen = dealt != fold
            cell = choose(held_out_calls(repeat, fold)[None, seen], labels[seen], reports[repeat, (fold,)])
            nested[repeat, ~seen] = outer[repeat, ~seen, cell]
            choices.append(cell)
    return outer, nested, choices


def recalls(calls: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Classes x cells, from calls of shape (repeats, samples, cells)."""
    return np.array([(calls[:, labels == label] == label).mean(axis=(0, 1)) for label in np.unique(labels)])


def choose(calls: np.ndarray, labels: np.ndarray, report: pd.DataFrame) -> int:
    """Of the cells within one standard error of the best balanced accuracy, the most informative.

    That is the one with the most enriched terms for its size. Where none has a term, it is the smallest
    connected module, or else the most nearly connected. With several modules a cell, their means count.
    """
    recall = recalls(calls, labels)
    accuracy = recall.mean(axis=0)
    best = recall[:, accuracy.argmax()]
    error = np.sqrt((best * (1 - best) / np.bincount(labels)).sum()) / len(best)
    cells = report.assign(terms_per_gene=report["enriched_terms"] / report["size"].clip(lower=1))
    cells = cells.groupby(np.arange(len(report)) % len(accuracy)).mean()
    cells["supported"] = accuracy >= accuracy.max() - error - 1e-12
    cells["connectedness"] = cells["connectedness"].clip(upper=CONNECTED)
    order = ["supported", "terms_per_gene", "connectedness", "size"]
    return int(cells.sort_values(order, ascending=[False, False, False, True]).index[0])
