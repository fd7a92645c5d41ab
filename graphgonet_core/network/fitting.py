"""The training loop, for any backend and any number of members at once."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from graphgonet_core.network.augmentation import Augmentation
from graphgonet_core.network.backend import make_backend
from graphgonet_core.network.batch import Batch, Draw, Tables
from graphgonet_core.network.data import TrainingSet
from graphgonet_core.network.parameters import Parameters
from graphgonet_core.network.recipes import Recipe
from graphgonet_core.network.sampler import Sampler, dropout_patterns
from graphgonet_core.network.start import rules, start
from graphgonet_core.network.step import forward, gradients

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8
BATCHES_AT_ONCE = 16
TRIAL_STEPS = 4
CURVES = ("training_loss", "validation_loss", "validation_balanced_accuracy")


@dataclass(frozen=True)
class Member:
    """A trained network, as `Parameters` of one member, and epochs x `CURVES`."""

    number: int
    parameters: Parameters
    curves: np.ndarray


class Trainer:
    """Some members in training. A member's random numbers depend on the seed and its own number alone."""

    def __init__(
        self,
        data: TrainingSet,
        recipe: Recipe,
        numbers: Sequence[int],
        *,
        seed: int = 0,
        device: str = "cpu",
        shuffled: bool = False,
    ) -> None:
        self._recipe, self._numbers = recipe, numbers
        self._backend = backend = make_backend(device, data.graph, len(numbers))
        data = replace(data, origins=None) if shuffled else data
        starts, self._samplers = [], []
        for number in numbers:
            rng = np.random.default_rng([seed, number])
            own = replace(data, labels=rng.permutation(data.labels)) if shuffled else data
            starts.append(start(own, recipe, number, rng))
            self._samplers.append(Sampler(own, recipe, number, rng))
        values, units = zip(*starts, strict=True)
        self.parameters = Parameters(*self._stack(values))
        self._states = tuple(backend.array(_adam_state(part)) for part in zip(*units, strict=True))
        self._rules = rules(recipe, data.outputs)
        self._classes = backend.array(data.groups["class"].to_numpy().copy())
        augmentation = data.once(Augmentation.fit)
        self._shared = {
            "features": backend.array(data.features),
            "noise": backend.array(dropout_patterns(0 if augmentation else recipe.dropout)),
            "tables": Tables(*map(backend.array, augmentation.tables)) if augmentation else None,
        }
        self._selected = recipe.selected(len(data.graph))
        widest = min(recipe.widest, len(data.graph)) if recipe.selection == "top" else 0
        self._widening = max(1, widest / self._selected)
        self.steps_taken, self._steps = 0, recipe.epochs * data.steps(recipe)

    def fit(self) -> list[Member]:
        """Train to the last epoch or, with `patience`, until every member has gone that long without a new best."""
        recipe, count = self._recipe, len(self._numbers)
        best: list[Any] = [None] * count
        curves: list[list[np.ndarray]] = [[] for _ in best]
        lowest, waited, patience = np.full(count, np.inf), np.zeros(count, int), recipe.patience or math.inf
        # While the selection narrows or the rates are at their height, the validation loss says little.
        settled = recipe.epochs * max(recipe.narrowing, 1 - recipe.annealing if recipe.annealing else 0)
        for epoch in range(1, recipe.epochs + 1):
            figures = np.stack([self.run_epoch(), *self._validate()], axis=1)
            for m in np.flatnonzero(waited < patience):
                curves[m].append(figures[m])
                if epoch < settled:
                    continue
                waited[m] += 1
                if recipe.patience is None:
                    keep = epoch == recipe.epochs
                else:
                    keep = best[m] is None or figures[m, 1] < lowest[m] - recipe.delta
                if keep:
                    lowest[m], waited[m] = min(lowest[m], figures[m, 1]), 0
                    best[m] = Parameters(
                        *(self._backend.numpy(part[m : m + 1]).copy() for part in self.parameters)
                    )
            if waited.min() >= patience:
                break
        return [Member(number, best[m], np.array(curves[m])) for m, number in enumerate(self._numbers)]

    def run_epoch(self) -> np.ndarray:
        """Each member's mean training loss."""
        losses = [self._step(batch) for batch in self._batches(sampler.epoch() for sampler in self._samplers)]
        return self._backend.numpy(sum(losses)) / len(losses)

    def time_step(self) -> float:
        """Seconds for the fastest of a few steps. The first ones also compile kernels and take memory."""
        seconds = []
        for _ in range(TRIAL_STEPS):
            batch = self._batch([next(sampler.epoch()) for sampler in self._samplers])
            began = time.perf_counter()
            self._backend.numpy(self._step(batch))  # a GPU only catches up when it is asked for a result
            seconds.append(time.perf_counter() - began)
        return min(seconds)

    def _step(self, batch: Batch) -> Any:
        recipe, done = self._recipe, self.steps_taken / self._steps
        narrowed = min(1, done / recipe.narrowing) if recipe.narrowing else 1
        count = round(self._selected * self._widening ** (1 - narrowed))
        loss, slopes = gradients(self._backend, self.parameters, batch, count, recipe.competition)
        if recipe.bounded:
            slopes.mix[:, 0] = 0
        self.steps_taken += 1
        pace = min(1, (1 - done) / recipe.annealing) if recipe.annealing else 1
        first, second = 1 - BETA1**self.steps_taken, math.sqrt(1 - BETA2**self.steps_taken)
        rate, epsilon = pace * second / first, EPSILON * second
        settings = [
            (BETA1, BETA2, rule.rate * rate, epsilon, 1 - rule.rate * pace * rule.decay, rule.low, rule.high)
            for rule in self._rules
        ]
        self._backend.adam(self.parameters, slopes, self._states, np.array(settings, np.float32))
        return loss

    def _validate(self) -> tuple[np.ndarray, np.ndarray]:
        loss = right = 0
        for batch in self._batches(sampler.validation() for sampler in self._samplers):
            logits = forward(self._backend, self.parameters, batch, self._selected)
            loss += self._backend.cross_entropy(logits, batch)[0]
            if logits.shape[-1] == 1:
                hits = ((logits > 0) == (batch.targets > 0))[..., 0]
            else:
                hits = self._classes[logits.argmax(-1)] == self._classes[batch.targets.argmax(-1)]
            right += (hits * batch.weights).sum(-1)
        return self._backend.numpy(loss), self._backend.numpy(right)

    def _batches(self, streams: Iterable[Iterator[Batch]]) -> Iterator[Batch]:
        steps = zip(*streams, strict=True)
        # Some at a time: a step empties the processor's cache, after which Python runs several times slower.
        while some := [self._batch(batches) for batches in islice(steps, BATCHES_AT_ONCE)]:
            yield from some

    def _batch(self, members: Sequence[Batch]) -> Batch:
        return Batch(*self._stack(members))._replace(**self._shared)

    def _stack(self, members: Sequence[tuple[Any, ...]]) -> list[Any]:
        """Field by field, the members' arrays as one array of the backend."""
        return [self._stack_field(field) for field in zip(*members, strict=True)]

    def _stack_field(self, field: tuple[Any, ...]) -> Any:
        if field[0] is None:
            return None
        if isinstance(field[0], Draw):
            return Draw(*self._stack(field))
        stacked = field[0][None] if len(field) == 1 else np.array(field)
        return self._backend.array(np.ascontiguousarray(stacked))


def _adam_state(units: Sequence[np.ndarray]) -> np.ndarray:
    """What `Backend.adam` starts from, given each member's units of one kind of parameter."""
    state = np.zeros((3, len(units) * units[0].size), np.float32)
    state[2] = np.ravel(units)
    return state
