"""Trained members at the precision at which they are saved, and their forward pass."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from graphgonet_core.network import kernels
from graphgonet_core.network.backend import aligned, wiring_of
from graphgonet_core.network.lanes import WIDTH
from graphgonet_core.network.parameters import Parameters
from graphgonet_core.network.recipes import Recipe
from graphgonet_core.network.step import random_terms
from graphgonet_core.ontology.graph import TermGraph


@dataclass(frozen=True)
class Selection:
    """What each member kept for one sample, and the scores that come of it."""

    terms: np.ndarray  # (members, terms kept)
    activations: np.ndarray
    groups: np.ndarray  # (classes,): the group that stands for each class, which is its best-scoring one
    scores: np.ndarray  # (members, classes): each member's relevances plus its bias


class Ensemble:
    """Members side by side, 64 at a time, for one sample at a time: no result depends on another sample.

    `arrays` have the members as their last axis. `weights` and `output` are bytes, to be multiplied by their
    term's `gain` and `output_gain`. `groups` has each output's `class` number and, for an organ, its `tissue`.
    """

    def __init__(
        self,
        graph: TermGraph,
        arrays: Mapping[str, np.ndarray],
        recipe: Recipe,
        groups: pd.DataFrame | None = None,
    ) -> None:
        self.graph, self.arrays, self.recipe = graph, arrays, recipe
        self.selected = recipe.selected(len(graph))
        plain = {"class": range(max(2, len(arrays["offset"]))), "tissue": ""}
        self.groups = pd.DataFrame(plain) if groups is None else groups
        self._in_class = self.groups["class"].to_numpy() == np.unique(self.groups["class"])[:, None]
        self._tissues = self.groups["tissue"].tolist()
        self.wiring = wiring_of(graph)
        self._spans = [slice(start, min(start + WIDTH, len(self))) for start in range(0, len(self), WIDTH)]
        self.blocks = [
            tuple(_lanes(arrays[name][:, span]) for name in ("weights", "gain", "bias", "mix"))
            for span in self._spans
        ]

    @classmethod
    def of(
        cls,
        graph: TermGraph,
        members: Sequence[Mapping[str, np.ndarray]],
        recipe: Recipe,
        groups: pd.DataFrame | None = None,
    ) -> Self:
        """Gather members that have been `rounded`."""
        arrays = {name: np.stack([member[name] for member in members], axis=-1) for name in members[0]}
        return cls(graph, arrays, recipe, groups)

    def __len__(self) -> int:
        return int(self.arrays["mix"].shape[-1])

    def subset(self, members: Sequence[int] | np.ndarray) -> "Ensemble":
        arrays = {name: array.take(members, axis=-1) for name, array in self.arrays.items()}
        return Ensemble(self.graph, arrays, self.recipe, self.groups)

    def parameters(self) -> Parameters:
        """The members' weights as floats, for `LiteralNetwork` or for study."""
        stored = {name: np.moveaxis(array, -1, 0).astype(np.float32) for name, array in self.arrays.items()}
        weights = stored["weights"] * stored["gain"][:, self.graph.links.rows]
        output = stored["output"] * stored["output_gain"][:, :, None]
        return Parameters(weights, stored["bias"], stored["mix"], output, stored["offset"])

    @property
    def sigmoid(self) -> bool:
        return len(self.arrays["offset"]) == 1

    def bias_of(self, selection: Selection) -> np.ndarray:
        """(members, classes): the part of each class's score that no term accounts for."""
        return np.asarray(self._offset @ self._to_classes(selection.groups))

    def normal_organ(self, selection: Selection) -> str:
        """The organ that stands for normal tissue in a sample, or "" if the outputs have none."""
        return max(self._tissues[group] for group in selection.groups)

    def select(self, features: Iterable[np.ndarray]) -> Iterator[Selection]:
        """The selection of each row of samples x features."""
        pre, h = aligned(2, len(self.graph), WIDTH)
        scratch = aligned(2, len(self.graph), WIDTH, dtype=np.int32)
        for x in features:
            terms = np.empty((len(self.blocks), WIDTH, self.selected), np.int64)
            values = np.empty(terms.shape, np.float32)
            for number, block in enumerate(self.blocks):
                kernels.propagate(self.wiring, block, x, pre, h)
                if self.recipe.selection == "random":
                    rng = np.random.default_rng([zlib.crc32(x.tobytes()), number])
                    terms[number] = random_terms(rng, len(self.graph), self.selected)
                    values[number] = np.take_along_axis(pre.T, terms[number], axis=1)
                else:
                    kernels.select(pre, scratch, terms[number], values[number])
            yield self._scored(*(np.concatenate(part)[: len(self)] for part in (terms, np.tanh(values))))

    def activations(self, x: np.ndarray) -> np.ndarray:
        """Equation 3 for every term of one sample, selected or not, averaged over the members."""
        pre, h = np.empty((2, len(self.graph), WIDTH), np.float32)
        total = np.zeros(len(self.graph), np.float32)
        for span, block in zip(self._spans, self.blocks, strict=True):
            kernels.propagate(self.wiring, block, x, pre, h)
            total += h[:, : span.stop - span.start].sum(axis=1)
        return total / len(self)

    def relevances(self, selection: Selection, contrast: np.ndarray) -> np.ndarray:
        """Equation 5, as (members, terms kept), for the sum of the classes' scores weighted by `contrast`."""
        weights = np.empty(selection.terms.shape)
        combination = self._to_classes(selection.groups) @ contrast
        kernels.output_weights(self._output, selection.terms, combination, weights)
        return np.asarray(weights * self._factors(selection.terms, selection.activations))

    def _scored(self, terms: np.ndarray, activations: np.ndarray) -> Selection:
        logits = self._offset.copy()
        kernels.ensemble_readout(self._output, terms, self._factors(terms, activations), logits)
        groups = np.where(self._in_class, logits.mean(axis=0), -np.inf).argmax(axis=1)
        return Selection(terms, activations, groups, logits @ self._to_classes(groups))

    def _factors(self, terms: np.ndarray, activations: np.ndarray) -> np.ndarray:
        return np.asarray(activations * np.take_along_axis(self._output_gain, terms, axis=1))

    def _to_classes(self, groups: np.ndarray) -> np.ndarray:
        """Outputs x classes. A sigmoid's logit counts for the second class and against the first. A softmax's
        are centred, since it ignores whatever all classes share."""
        if self.sigmoid:
            return np.array([[-1.0, 1.0]])
        chosen = np.arange(len(self._tissues))[:, None] == groups
        return np.asarray(chosen - chosen.mean(axis=1, keepdims=True))

    @cached_property
    def _output(self) -> np.ndarray:
        """(members, terms, outputs), so that a kept term's weights lie together."""
        return np.ascontiguousarray(np.moveaxis(self.arrays["output"], -1, 0))

    @cached_property
    def _output_gain(self) -> np.ndarray:
        return np.array(self.arrays["output_gain"].T, np.float64, order="C")

    @cached_property
    def _offset(self) -> np.ndarray:
        return np.array(self.arrays["offset"].T, np.float64, order="C")


def _lanes(array: np.ndarray) -> np.ndarray:
    """Up to 64 members as lanes. Spare lanes repeat the last member, since all-zero lanes tie everywhere."""
    block = aligned(len(array), WIDTH, dtype=np.int8 if array.dtype == np.int8 else np.float32)
    block[:, : array.shape[1]], block[:, array.shape[1] :] = array, array[:, -1:]
    return block


def rounded(graph: TermGraph, member: Parameters) -> dict[str, np.ndarray]:
    """One freshly trained member at the precision of a saved model."""
    weights, bias, mix, output, offset = (part[0] for part in member)
    largest = np.zeros(len(graph), np.float32)
    np.maximum.at(largest, graph.links.rows, np.abs(weights))
    gain, output_gain = _gain(largest), _gain(np.abs(output).max(axis=1))
    return {
        "weights": np.rint(weights / gain[graph.links.rows]).astype(np.int8),
        "gain": gain,
        "bias": bias.astype(np.float16),
        "mix": mix,
        "output": np.rint(output / output_gain[:, None]).astype(np.int8),
        "output_gain": output_gain,
        "offset": offset,
    }


def _gain(largest: np.ndarray) -> np.ndarray:
    """The float16 just above largest / 127, so that no weight overflows its byte."""
    return np.nextafter((largest / 127).astype(np.float16), np.float16(np.inf))
