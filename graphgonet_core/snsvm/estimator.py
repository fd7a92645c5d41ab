"""The SVM as a scikit-learn classifier."""

import warnings
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, compute_sample_weight
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from graphgonet_core.errors import InputError
from graphgonet_core.snsvm.problem import Problem, Samples, hessian
from graphgonet_core.snsvm.settings import Margin
from graphgonet_core.snsvm.solver import MAX_ROUNDS, TOLERANCE, InseparableError, Solution, solve


class SparseNetworkSVC(ClassifierMixin, BaseEstimator):
    """Minimises w'w + λ |w|₁ + β Σ A_ij (w_i − w_j)² such that y_n (w'x_n + b) ≥ 1, each edge taken once.

    Args:
        sparsity: λ. Raising it selects fewer features.
        smoothness: β. Raising it spreads the weights along the network.
        adjacency: A, a symmetric features x features matrix of edge weights; None for no edges.
        margin: "hard" keeps the constraints, and raises `InseparableError` if they cannot be met. "soft"
            charges `cost` for each unit by which one is missed. "auto" is hard wherever that is possible.
        class_weight: multiplies `cost` by class: "balanced", or a dict.
        tol: the relative duality gap at which to stop.
        max_iter: the most interior-point rounds; a `ConvergenceWarning` follows if they do not suffice.

    Attributes:
        coef_, intercept_: one row for `classes_[1]`, or with more classes one for each against the rest.
        objective_, gap_, converged_, hard_margin_: one entry a row. The objective is proven to be within
            `gap_`, relative, of the optimum.

    >>> X = [[1, 0.9, 0.1], [-1, -0.9, 0.1]]
    >>> SparseNetworkSVC(sparsity=100).fit(X, ["MDS", "AML"]).coef_.round(2)
    array([[1., 0., 0.]])
    >>> edge = [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    >>> SparseNetworkSVC(sparsity=100, smoothness=100, adjacency=edge).fit(X, ["MDS", "AML"]).coef_.round(2)
    array([[0.54, 0.51, 0.  ]])
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "sparsity": [Interval(Real, 0, None, closed="left")],
        "smoothness": [Interval(Real, 0, None, closed="left")],
        "adjacency": ["array-like", "sparse matrix", None],
        "margin": [StrOptions({"auto", "hard", "soft"})],
        "cost": [Interval(Real, 0, None, closed="neither")],
        "class_weight": [StrOptions({"balanced"}), dict, None],
        "tol": [Interval(Real, 0, 1, closed="neither")],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
    }

    def __init__(
        self,
        *,
        sparsity: float = 1.0,
        smoothness: float = 1.0,
        adjacency: ArrayLike | sparse.sparray | None = None,
        margin: Margin = "auto",
        cost: float = 1.0,
        class_weight: Literal["balanced"] | dict[Any, float] | None = None,
        tol: float = TOLERANCE,
        max_iter: int = MAX_ROUNDS,
    ) -> None:
        self.sparsity = sparsity
        self.smoothness = smoothness
        self.adjacency = adjacency
        self.margin = margin
        self.cost = cost
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._validate_params()
        values, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise InputError("The labels hold only one class, and at least two are needed.", "one_class")
        costs = self.cost * compute_sample_weight(self.class_weight, labels)
        if not (costs > 0).all():
            raise InputError("Every class weight must be above zero.", "option")
        centre = values.mean(axis=0)  # the bias absorbs it, and the Newton systems keep more digits
        samples, matrix = Samples(values - centre), hessian(self._checked_adjacency(), self.smoothness)
        solutions, hard = zip(
            *(
                self._solve(
                    Problem(samples, np.where(labels == label, 1.0, -1.0), costs, matrix, self.sparsity)
                )
                for label in (self.classes_[1:] if len(self.classes_) == 2 else self.classes_)
            ),
            strict=True,
        )
        self.coef_ = np.array([solution.weights for solution in solutions])
        self.intercept_ = np.array([solution.bias for solution in solutions]) - self.coef_ @ centre
        self.objective_ = np.array([solution.objective for solution in solutions])
        self.gap_ = np.array([solution.gap for solution in solutions])
        self.converged_ = np.array([solution.converged for solution in solutions])
        self.hard_margin_ = np.array(hard)
        self.n_iter_ = max(solution.rounds for solution in solutions)
        if not self.converged_.all():
            warnings.warn(
                f"The optimum was not certified: the duality gap is {self.gap_.max():.1e}, and tol is "
                f"{self.tol:g}. Standardise the features, or raise max_iter.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """w'x + b: one score a sample for two classes, otherwise one a sample and class."""
        check_is_fitted(self)
        scores = validate_data(self, X, reset=False) @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]

    def _solve(self, soft: Problem) -> tuple[Solution, bool]:
        """The solution, and whether its margin is hard."""
        if self.margin != "soft":
            hard = replace(soft, costs=np.full_like(soft.costs, np.inf))
            try:
                return solve(hard, tolerance=self.tol, max_rounds=self.max_iter), True
            except InseparableError:
                if self.margin == "hard":
                    raise
        return solve(soft, tolerance=self.tol, max_rounds=self.max_iter), False

    def _checked_adjacency(self) -> sparse.csr_array:
        shape = (self.n_features_in_, self.n_features_in_)
        if self.adjacency is None:
            return sparse.csr_array(shape)
        matrix = sparse.csr_array(check_array(self.adjacency, accept_sparse="csr", dtype=np.float64))
        if matrix.shape != shape:
            raise InputError(f"adjacency has shape {matrix.shape}, and the features need {shape}.", "network")
        if matrix.min() < 0 or abs(matrix - matrix.T).max() > 1e-12 * matrix.max():
            raise InputError("adjacency must be symmetric, with no negative weight.", "network")
        return matrix
