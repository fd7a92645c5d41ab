"""Where a member's parameters start, and how each may move."""

from typing import NamedTuple

import numpy as np

from graphgonet_core.network.data import FOLDS, TrainingSet
from graphgonet_core.network.enrichment import output_units
from graphgonet_core.network.parameters import Parameters
from graphgonet_core.network.recipes import Recipe

FREE = 1e9
GENE_BOUNDS, OUTPUT_BOUNDS = (-1.0, 5.0), (-2.0, 5.0)  # in units


class Rule(NamedTuple):
    """How Adam moves one kind of parameter. The rate and the bounds are in multiples of its unit."""

    rate: float
    decay: float = 0.0
    low: float = -FREE
    high: float = FREE


def rules(recipe: Recipe, outputs: int) -> Parameters:
    genes, output = (bounds if recipe.bounded else (-FREE, FREE) for bounds in (GENE_BOUNDS, OUTPUT_BOUNDS))
    if outputs == 1:  # a sigmoid's one weight speaks for the first class by being negative
        output = (-output[1], output[1])
    return Parameters(
        weights=Rule(recipe.gene_rate, recipe.gene_decay, *genes),
        bias=Rule(recipe.rate),
        mix=Rule(recipe.rate, 0, 0, 1) if recipe.bounded else Rule(recipe.rate),
        output=Rule(recipe.output_rate, 0, *output),
        offset=Rule(recipe.output_rate),
    )


def start(
    data: TrainingSet, recipe: Recipe, member: int, rng: np.random.Generator
) -> tuple[Parameters, Parameters]:
    """One member's first values and their units, without the members' axis."""
    links, terms = data.graph.links, len(data.graph)
    shapes = [(len(links.members),), (terms,), (2,), (terms, data.outputs), (data.outputs,)]
    # torch's default for a dense layer: uniform within 1 / sqrt(inputs).
    inputs = [len(data.scale), len(data.scale), 2, terms, terms]
    values = Parameters(
        *(rng.uniform(-1, 1, shape) / n**0.5 for shape, n in zip(shapes, inputs, strict=True))
    )
    units = Parameters(*map(np.ones, shapes))
    if recipe.gene_sets:
        # Between a mean and a z-score, so that neither the largest nor the smallest sets win by size alone.
        units = units._replace(weights=(links.sizes[links.rows] + 3.0) ** -0.75)
        values = values._replace(weights=units.weights / 2, bias=np.full(terms, 0.2), mix=np.array([1, 0.5]))
    if recipe.enrichment:
        prior = data.once(output_units, member % FOLDS)
        sigmoid = data.outputs == 1
        units = units._replace(output=prior.max(axis=1, keepdims=True) if sigmoid else prior)
        values = values._replace(output=(np.diff(prior) if sigmoid else prior) / 2)
    return Parameters(*(v.astype(np.float32) for v in values)), Parameters(
        *(u.astype(np.float32) for u in units)
    )
