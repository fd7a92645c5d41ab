"""Finds the optimum with exact zeros, and proves it by the duality gap.

Active-set steps guess which genes are selected and which samples lie on the margin, and solve for that
guess exactly. From a neighbouring solution a few suffice. Where they wander, an interior-point method
on a growing working set supplies a better guess.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphgonet_core.errors import InputError
from graphgonet_core.snsvm.interior import interior_point
from graphgonet_core.snsvm.newton import FINE, ROUGH, WorkingSet
from graphgonet_core.snsvm.problem import Point, Problem, Samples, hessian

TOLERANCE = 1e-7
MAX_ROUNDS = 40
MAX_GUESSES = 25
NEAR = 0.2  # genes and samples within this share of their threshold join the working set


class InseparableError(InputError):
    """No hyperplane separates the classes, so the hard margin has no solution."""

    def __init__(self, message: str, kind: str = "inseparable") -> None:
        super().__init__(message, kind)


@dataclass(frozen=True)
class Solution:
    """The objective is at most `gap` (relative) above the optimum; `converged` if within the tolerance."""

    weights: np.ndarray
    bias: float
    multipliers: np.ndarray
    objective: float
    gap: float
    rounds: int
    converged: bool


def solve(
    problem: Problem,
    start: Solution | None = None,
    *,
    tolerance: float = TOLERANCE,
    max_rounds: int = MAX_ROUNDS,
) -> Solution:
    """Solve a problem, from the solution of a neighbouring one if there is any."""
    if start is None:
        best = point = _first_guess(problem)
    else:
        point = Point(problem, start.weights, start.bias, start.multipliers)
        best = _active_set(point, tolerance)
    rows, genes = np.zeros(len(point.multipliers), bool), np.zeros(len(point.weights), bool)
    rounds, precision = 0, 1e-4
    while best.gap > tolerance and rounds < max_rounds:
        left_out = (point.margins[~rows] < 1).any() or (np.abs(point.pull[~genes]) > problem.sparsity).any()
        if rounds > 3 or (rounds > 0 and not left_out):
            precision = max(precision / 1000, 1e-14)
        keep = rounds >= 6  # from then on the working set only grows, which rules out a cycle
        rows, genes = _working_set(point, rows & keep, genes & keep)
        point = interior_point(point, np.flatnonzero(rows), np.flatnonzero(genes), precision)
        if problem.hard and point.proves_inseparable:
            raise InseparableError(
                "No weights separate the two classes, so the hard margin has no solution. "
                "Use the soft margin, and look for a sample that appears under both labels."
            )
        best = min(_active_set(point, tolerance), point, best, key=lambda found: max(found.gap, tolerance))
        rounds += 1
    factor, bias, objective = best.feasible
    converged = best.gap <= tolerance
    return Solution(factor * best.weights, bias, best.multipliers, objective, best.gap, rounds, converged)


def solve_grid(
    samples: Samples,
    signs: np.ndarray,
    costs: np.ndarray,
    adjacency: sparse.csr_array,
    sparsities: Sequence[float],
    smoothnesses: Sequence[float],
) -> Iterator[Solution]:
    """Every λ at the first β, then at the next, each from its neighbour. Fastest with λ falling, β rising."""
    first = None
    for smoothness in smoothnesses:
        matrix, solution = hessian(adjacency, smoothness), first
        for column, sparsity in enumerate(sparsities):
            solution = solve(Problem(samples, signs, costs, matrix, sparsity), solution)
            first = first if column else solution
            yield solution


def _first_guess(problem: Problem) -> Point:
    """The genes whose class means differ most, scaled to put those means on the margins."""
    positive = problem.signs > 0
    shares = np.where(positive, 1 / positive.sum(), 1 / (~positive).sum())
    difference = Point(problem, np.zeros(problem.hessian.shape[0]), 0.0, shares).pull
    weights = np.zeros_like(difference)
    top = np.argsort(-np.abs(difference))[:100]
    weights[top] = 2 * difference[top] / (difference[top] @ difference[top] or 1)
    point = Point(problem, weights, 0.0, shares)
    squares, l1 = point.terms
    bias = -(shares * problem.signs) @ point.margins / 2
    return Point(problem, weights, bias, np.minimum(shares * (squares + l1 / 2 or 1), problem.costs / 2))


def _working_set(point: Point, rows: np.ndarray, genes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Add to two masks the samples and genes that are in the solution or press hardest to enter it."""
    rows = rows | (point.multipliers > 0) | (point.margins < 1 + NEAR)
    for sign in (1, -1):
        rows[np.where(point.problem.signs == sign, point.margins, np.inf).argmin()] = True
    genes = genes | (point.weights != 0)
    size = int(genes.sum())
    pressure = np.where(genes, np.inf, np.abs(point.pull))
    pressing = int(np.count_nonzero(pressure >= (1 - NEAR) * point.problem.sparsity))
    count = min(max(min(pressing, 2 * size), size + 100), len(pressure))
    genes[np.argpartition(-pressure, count - 1)[:count]] = True
    return rows, genes


def _active_set(point: Point, tolerance: float) -> Point:
    """Primal-dual active-set steps, for as long as they change fewer and fewer of their guesses."""
    problem = point.problem
    directions = np.sign(point.weights)
    capped = point.multipliers >= problem.costs
    free = (point.multipliers > 0) & ~capped
    fewest, patience, accuracy = np.inf, 0, ROUGH
    for _ in range(MAX_GUESSES):
        rows, genes = np.flatnonzero(free), np.flatnonzero(directions != 0)
        if not 0 < len(rows) <= len(genes) + 1 or len(genes) == 0:
            break
        work = WorkingSet.of(problem, rows, genes)
        weights = np.zeros_like(point.weights)
        multipliers = np.where(capped, problem.costs, point.multipliers * free)
        weights[genes] = kept = point.weights[genes]
        evidence = multipliers[rows] @ work.block
        evidence += multipliers[capped] @ problem.block(np.flatnonzero(capped), genes)
        try:
            d_weights, d_bias, d_multipliers = work.solver_by_samples(0.0, 0.0)(
                evidence - work.curvature(kept) - problem.sparsity * directions[genes],
                -problem.signs @ multipliers,
                1 - work.block @ kept - work.signs * point.bias,
                accuracy,
            )
        except np.linalg.LinAlgError:
            break
        weights[genes] += d_weights
        multipliers[rows] += d_multipliers
        point = Point(problem, weights, point.bias + d_bias, multipliers)

        leaving = genes[weights[genes] * directions[genes] < 0]
        entering = np.flatnonzero((np.abs(point.pull) > problem.sparsity) & (directions == 0))
        to_zero, to_cap = free & (multipliers < 0), free & (multipliers > problem.costs)
        to_free = ~free & np.where(capped, point.margins > 1, point.margins < 1)
        changes = len(leaving) + len(entering) + int((to_zero | to_cap | to_free).sum())
        if changes == 0 and point.gap <= tolerance:
            break
        patience = 2 if changes < fewest else patience - 1
        if patience < 0 or len(entering) > 2 * len(genes) + 20:
            break
        fewest = min(fewest, changes)
        accuracy = ROUGH if changes > 3 else FINE
        directions[leaving] = 0
        directions[entering] = np.sign(point.pull[entering])
        free, capped = (free & ~to_zero & ~to_cap) | to_free, (capped & ~to_free) | to_cap
    return point
