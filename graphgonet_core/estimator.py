"""GraphGONet as a scikit-learn classifier."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags, assert_all_finite, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from graphgonet_core.errors import InputError
from graphgonet_core.genes.probes import ProbeMap
from graphgonet_core.io.sources import Source
from graphgonet_core.network.recipes import RECIPES, Recipe
from graphgonet_core.ontology import Ontology
from graphgonet_core.profiles import Data, Profiles, Unit, read_cohort, read_profiles
from graphgonet_core.supervised import train


class GraphGONetClassifier(ClassifierMixin, TransformerMixin, BaseEstimator):
    """An ensemble of GraphGONets for `cross_val_score`, `Pipeline` and `GridSearchCV`.

    X is a DataFrame of samples x genes whose columns are gene or probe ids, or anything else that
    `read_profiles` reads. Give expression as it was measured, since the model normalises each sample itself.
    A step before it in a Pipeline must keep the genes' names: use `set_output(transform="pandas")`.

    `predict` always names a class, as scikit-learn expects. `model_.predict` also says how far to trust it.

    Args:
        members: networks in the ensemble.
        terms: terms that a member keeps for a sample; by default the recipe's.
        recipe: "default", "paper" or a `Recipe`.
        ontology: an `Ontology`, or a name or file for `load_ontology`; by default that of `train`.
        unit: the unit of X, if it is not recognised.
        probe_map: for a microarray, a table of probe ids and their genes.
        device: "auto", "cpu" or "cuda".
        random_state: seeds the members and their validation folds.

    Attributes:
        model_: the `Model`, trained on all of X, with its explanations and `save`.
        classes_: the sorted labels. One with fewer than five patients is not learnt, and has probability 0.
        feature_names_in_: the columns of X, if it was a DataFrame, and `n_features_in_`, their number.
    """

    def __init__(
        self,
        members: int = 100,
        *,
        terms: int | None = None,
        recipe: str | Recipe = "default",
        ontology: Ontology | Source | None = None,
        unit: Unit | None = None,
        probe_map: ProbeMap | None = None,
        device: str = "auto",
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.members = members
        self.terms = terms
        self.recipe = recipe
        self.ontology = ontology
        self.unit = unit
        self.probe_map = probe_map
        self.device = device
        self.random_state = random_state

    def fit(self, X: Data, y: Any, groups: Any = None) -> Self:
        """Train on X and the labels y. `groups` names each sample's patient, for calibration by patient."""
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y", estimator_name=type(self).__name__)
        check_classification_targets(y)
        profiles = self._read(X, self.unit, self.probe_map)
        patients = np.arange(len(y)) if groups is None else column_or_1d(groups)
        if not len(profiles.samples) == len(y) == len(patients):
            raise InputError(
                f"X has {len(profiles.samples):,} samples, so y and groups need as many entries."
            )
        classes, numbers = np.unique(y, return_inverse=True)
        table = pd.DataFrame({"sample": profiles.samples, "label": numbers, "patient": patients})
        cohort = read_cohort(profiles, table)
        # The reader would join labels that differ only in case, and take "NA" for none.
        names = {str(number): str(label) for number, label in enumerate(classes)}
        cohort = replace(cohort, table=cohort.table.assign(label=cohort.table["label"].map(names)))
        self.model_ = train(
            cohort,
            ontology=self.ontology,
            members=self.members,
            recipe=self._recipe(),
            seed=self._seed(),
            device=self.device,
            controls=0,
            test_fold=None,
        )
        self.classes_ = classes
        if isinstance(X, pd.DataFrame):
            validate_data(self, X.rename(columns=str), skip_check_array=True)
        return self

    def predict(self, X: Data) -> np.ndarray:
        """Each sample's likeliest class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def predict_proba(self, X: Data) -> np.ndarray:
        """Samples x `classes_`: calibrated probabilities, 0.999 at most."""
        profiles = self._read_as_fitted(X)
        labels = [str(label) for label in self.classes_]
        return np.asarray(self.model_.predict_proba(profiles).reindex(columns=labels, fill_value=0.0))

    def transform(self, X: Data) -> np.ndarray:
        """Samples x terms: the activations of `Model.transform`."""
        profiles = self._read_as_fitted(X)
        return np.asarray(self.model_.transform(profiles))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The ids of the terms that `transform` gives."""
        check_is_fitted(self)
        return np.asarray(self.model_.terms.index, dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _read_as_fitted(self, X: Data) -> Profiles:
        """Genes are matched by name, so they may come in another order, and some may be missing."""
        check_is_fitted(self)
        unit = "scaled" if self.model_.normaliser.prescaled else self.unit
        return self._read(X, unit, self.model_.probe_map)

    @staticmethod
    def _read(X: Data, unit: Unit | None, probe_map: ProbeMap | None) -> Profiles:
        if isinstance(X, np.ndarray):
            raise InputError(
                "X is a bare array, which does not name its genes. Give a DataFrame with gene ids as its "
                'columns, and in a Pipeline call set_output(transform="pandas").'
            )
        if isinstance(X, pd.DataFrame):  # its index may repeat, or look like Entrez ids
            X = X.set_axis([f"sample {row + 1}" for row in range(len(X))])
        return read_profiles(X, unit=unit, probe_map=probe_map)

    def _recipe(self) -> Recipe:
        recipe = RECIPES.get(self.recipe) if isinstance(self.recipe, str) else self.recipe
        if not isinstance(recipe, Recipe):
            raise InputError(f"There is no recipe {self.recipe!r}. Give {' or '.join(RECIPES)}, or a Recipe.")
        return recipe if self.terms is None else replace(recipe, terms=self.terms, ratio=None)

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))
