"""Trained members at the precision at which they are saved, and their forward pass."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from graphgonet_core.network import kernels
from graphgonet_core.network.backend import aligned, wiring_of
from graphgonet_core.network.lanes import WIDTH
from graphgonet_core.network.parameters import Parameters
from graphgonet_core.network.recipes import Recipe
from graphgonet_core.network.step import random_terms
from graphgonet_core.ontology.graph import TermGraph


@dataclass(frozen=True)
class Selection:
    """What each member kept for one sample. Both arrays are (members, terms kept)."""

    terms: np.ndarray
    activations: np.ndarray


class Ensemble:
    """Members side by side, 64 at a time, for one sample at a time: no result depends on another sample.

    `arrays` have the members as their last axis. `weights` and `output` are bytes, to be multiplied by their
    term's `gain` and `output_gain`.
    """

    def __init__(self, graph: TermGraph, arrays: Mapping[str, np.ndarray], recipe: Recipe) -> None:
        self.graph, self.arrays, self.recipe, self.selected = (
            graph,
            arrays,
            recipe,
            recipe.selected(len(graph)),
        )
        self.wiring = wiring_of(graph)
        self._spans = [slice(start, min(start + WIDTH, len(self))) for start in range(0, len(self), WIDTH)]
        self.blocks = [
            tuple(_lanes(arrays[name][:, span]) for name in ("weights", "gain", "bias", "mix"))
            for span in self._spans
        ]

    @classmethod
    def of(cls, graph: TermGraph, members: Sequence[Mapping[str, np.ndarray]], recipe: Recipe) -> Self:
        """Gather members that have been `rounded`."""
        return cls(
            graph,
            {name: np.stack([member[name] for member in members], axis=-1) for name in members[0]},
            recipe,
        )

    def __len__(self) -> int:
        return int(self.arrays["mix"].shape[-1])

    def subset(self, members: Sequence[int] | np.ndarray) -> "Ensemble":
        arrays = {name: array.take(members, axis=-1) for name, array in self.arrays.items()}
        return Ensemble(self.graph, arrays, self.recipe)

    def parameters(self) -> Parameters:
        """The members' weights as floats, for `LiteralNetwork` or for study."""
        stored = {name: np.moveaxis(array, -1, 0).astype(np.float32) for name, array in self.arrays.items()}
        weights = stored["weights"] * stored["gain"][:, self.graph.links.rows]
        output = stored["output"] * stored["output_gain"][:, :, None]
        return Parameters(weights, stored["bias"], stored["mix"], output, stored["offset"])

    @property
    def sigmoid(self) -> bool:
        return len(self.arrays["offset"]) == 1

    @cached_property
    def bias(self) -> np.ndarray:
        """(members, classes): the part of each class's score that no term accounts for."""
        return self._by_class(self.arrays["offset"].T.astype(np.float64))

    def bias_of(self, selection: Selection) -> np.ndarray:
        """(members, classes): the part of each class's score that no term accounts for."""
        return self.bias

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
            yield Selection(*(np.concatenate(part)[: len(self)] for part in (terms, np.tanh(values))))

    def activations(self, x: np.ndarray) -> np.ndarray:
        """Equation 3 for every term of one sample, selected or not, averaged over the members."""
        pre, h = np.empty((2, len(self.graph), WIDTH), np.float32)
        total = np.zeros(len(self.graph), np.float32)
        for span, block in zip(self._spans, self.blocks, strict=True):
            kernels.propagate(self.wiring, block, x, pre, h)
            total += h[:, : span.stop - span.start].sum(axis=1)
        return total / len(self)

    def relevances(self, selection: Selection) -> np.ndarray:
        """Equation 5, as (members, terms kept, classes)."""
        member = np.arange(len(self))[:, None]
        factor = (
            selection.activations.astype(np.float64) * self.arrays["output_gain"][selection.terms, member]
        )
        return self._by_class(factor[..., None] * self._output[selection.terms, member])

    def scores(self, selection: Selection) -> np.ndarray:
        """(members, classes): each member's relevances plus its bias."""
        return self.relevances(selection).sum(axis=1) + self.bias

    @cached_property
    def _output(self) -> np.ndarray:
        return self.arrays["output"].transpose(0, 2, 1)

    def _by_class(self, values: np.ndarray) -> np.ndarray:
        """A sigmoid's logit counts for the second class and against the first. A softmax's are centred,
        since it ignores whatever all classes share."""
        if self.sigmoid:
            return np.concatenate([-values, values], axis=-1)
        return values - values.mean(axis=-1, keepdims=True)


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
