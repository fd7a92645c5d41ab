"""The batches that a member draws from a training set."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from graphgonet_core.network import gathering
from graphgonet_core.network.augmentation import PATTERNS, Augmentation
from graphgonet_core.network.backend import aligned
from graphgonet_core.network.batch import Batch, Draw
from graphgonet_core.network.data import FOLDS, TrainingSet
from graphgonet_core.network.lanes import WIDTH
from graphgonet_core.network.recipes import Recipe
from graphgonet_core.network.step import random_terms

_OFFSETS = 65536
NORMAL_WEIGHT = 0.7  # of all normal organs together, against all other classes together
SMALL_SOURCE = 15  # samples; a smaller source's are not drawn more often still


def dropout_patterns(rate: float) -> np.ndarray:
    """Rows of 64 dropout factors. Picking a row for each gene costs far less than a random number a value."""
    kept = np.random.default_rng(0).random((PATTERNS, WIDTH)) >= rate
    patterns = np.ones((PATTERNS + 1, WIDTH), np.float32)  # the last row leaves the inputs as they are
    patterns[:PATTERNS] = kept / (1 - rate)
    return patterns


class Sampler:
    """One member's batches, as NumPy arrays without the members' axis, `features`, `noise` or `tables`."""

    def __init__(self, data: TrainingSet, recipe: Recipe, member: int, rng: np.random.Generator) -> None:
        self._data, self._recipe, self._member, self._rng = data, recipe, member, rng
        self._augmentation = data.once(Augmentation.fit)
        held_out = data.held_out(member)
        self._train, self._held_out = np.flatnonzero(~held_out), np.flatnonzero(held_out)
        self._balance = _balance(data, self._train)
        odds = self._balance[self._train] ** recipe.oversampling * _source_odds(data, self._train)
        self._odds = odds / odds.sum()
        self._targets = np.eye(len(data.groups), dtype=np.float32)[data.group_of, -data.outputs :]
        self._picks = rng.integers(PATTERNS, size=len(data.scale) + _OFFSETS, dtype=np.int32)

    def epoch(self) -> Iterator[Batch]:
        data, recipe, rng = self._data, self._recipe, self._rng
        shape = (data.steps(recipe), WIDTH)
        if recipe.oversampling:
            rows = rng.choice(self._train, shape, p=self._odds)
        else:
            rows = np.resize(rng.permutation(self._train), shape)
        weights = self._balance[rows] ** (1 - recipe.oversampling)
        weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
        targets, draws = self._targets[rows], None
        if self._augmentation:
            draws, shares = self._augmentation.draw(rows, self._member, recipe, rng)
            # A tumour keeps its label. Two normal organs share theirs.
            targets += (self._targets[draws.hosts] - targets) * (shares * data.normal[rows])[..., None]
        targets = targets * (1 - recipe.smoothing) + recipe.smoothing / len(data.groups)
        for step in range(len(rows)):
            picks = self._next_picks()
            draw = Draw(*(part[step] for part in draws)) if draws else None
            yield Batch(
                None, rows[step], None, picks, targets[step], weights[step], self._terms(rng), None, draw
            )

    def simulate(self, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """About `count` samples as the member is shown them: their features, rows, hosts' rows and hosts' shares."""
        assert self._augmentation
        rows = self._rng.choice(self._train, (math.ceil(count / WIDTH), WIDTH), p=self._odds)
        draws, shares = self._augmentation.draw(rows, self._member, self._recipe, self._rng)
        genes, noise, tables = len(self._data.scale), dropout_patterns(0), tuple(self._augmentation.tables)
        x, scratch = aligned(len(rows), genes, WIDTH), aligned(2, gathering.GENES_AT_ONCE, WIDTH)
        for step, draw in enumerate(zip(*draws, strict=True)):
            inputs = (self._data.features, rows[step], noise, self._next_picks())
            gathering.gather_augmented(*inputs, tables, draw, scratch, x[step])
        return x.swapaxes(1, 2).reshape(-1, genes), rows.ravel(), draws.hosts.ravel(), shares.ravel()

    def validation(self) -> Iterator[Batch]:
        """Batches whose weights add up to 1 over all of them. Every member gets as many, padded with weight 0."""
        size = math.ceil(max(self._data.held_out(fold).sum() for fold in range(FOLDS)) / WIDTH) * WIDTH
        order = np.resize(self._held_out, size)
        labels = self._data.labels
        sizes = np.bincount(labels[self._train], minlength=self._data.classes)
        weights = (np.arange(size) < len(self._held_out)) / np.maximum(sizes, 1)[labels[order]]
        weights = (weights / max(weights.sum(), 1e-12)).astype(np.float32)
        picks, rng = np.full(len(self._data.scale), PATTERNS, np.int32), np.random.default_rng(0)
        for rows, share in zip(order.reshape(-1, WIDTH), weights.reshape(-1, WIDTH), strict=True):
            yield Batch(None, rows, None, picks, self._targets[rows], share, self._terms(rng))

    def _next_picks(self) -> np.ndarray:
        return self._picks[self._rng.integers(_OFFSETS) :][: len(self._data.scale)]

    def _terms(self, rng: np.random.Generator) -> np.ndarray | None:
        if self._recipe.selection != "random":
            return None
        terms = len(self._data.graph)
        return random_terms(rng, terms, self._recipe.selected(terms))


def _balance(data: TrainingSet, rows: np.ndarray) -> np.ndarray:
    """For every sample, the weight that makes the groups of `rows` count alike."""
    sizes = np.bincount(data.group_of[rows], minlength=len(data.groups))
    organs = len(data.groups) - data.classes + 1
    organ_weight = min(1, max(1, NORMAL_WEIGHT * (data.classes - 1)) / organs)
    return np.asarray(np.where(data.normal, organ_weight, 1) / np.maximum(sizes, 1)[data.group_of])


def _source_odds(data: TrainingSet, rows: np.ndarray) -> np.ndarray | float:
    """Within a group, a source is drawn by the square root of its size, so that a large one does not define it."""
    if not data.origins:
        return 1.0
    groups = pd.Series(data.group_of[rows])
    odds = (
        groups.groupby([groups, data.origins.sources[rows]]).transform("size").clip(lower=SMALL_SOURCE)
        ** -0.5
    )
    return np.asarray(odds / odds.groupby(groups).transform("mean"))
