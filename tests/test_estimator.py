import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import VarianceThreshold
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import graphgonet_core as gg
from graphgonet_core.profiles import gene_table
from tests.graphs import GENES, PLANTED, planted_cohort

ENTREZ = dict(zip(GENES, gene_table().index, strict=False))


@pytest.fixture(scope="module")
def classifier():
    ontology = replace(
        PLANTED, annotations=PLANTED.annotations.assign(gene=PLANTED.annotations["gene"].map(ENTREZ))
    )
    recipe = replace(gg.RECIPES["default"], terms=3, epochs=8)
    return gg.GraphGONetClassifier(1, ontology=ontology, recipe=recipe, unit="counts", device="cpu")


@pytest.fixture(scope="module")
def data():
    """The rows are numbered, and the labels differ only in case or look like a missing one."""
    cohort = planted_cohort([("a", "", 16, [0]), ("A", "", 16, [1]), ("NA", "", 16, [2])])
    return pd.DataFrame(cohort.profiles.values, columns=list(ENTREZ.values())), cohort.table[
        "label"
    ].to_numpy()


@pytest.fixture(scope="module")
def fitted(classifier, data):
    return clone(classifier).fit(*data)


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_estimators_unfitted",
        "check_transformers_unfitted",
        "check_get_feature_names_out_error",
        "check_requires_y_none",
        "check_classifiers_regression_target",
        "check_supervised_y_no_nan",
    ],
)
def test_scikit_learns_checks_that_need_no_fit_on_nameless_columns(check):
    getattr(estimator_checks, check)("GraphGONetClassifier", gg.GraphGONetClassifier())


def test_it_learns_and_keeps_the_labels_as_they_are(fitted, data):
    X, y = data
    assert is_classifier(fitted) and fitted.classes_.tolist() == ["A", "NA", "a"] and fitted.score(X, y) == 1
    assert fitted.feature_names_in_.tolist() == list(X) and fitted.n_features_in_ == X.shape[1]
    np.testing.assert_allclose(fitted.predict_proba(X).sum(axis=1), 1)
    assert fitted.transform(X).shape == (len(X), len(fitted.get_feature_names_out()))


@pytest.mark.parametrize("method", ["predict_proba", "transform"])
def test_a_result_depends_on_no_neighbour_and_no_order(fitted, data, method):
    X, rows = data[0], [40, 3, 3, 17]
    whole, answer = getattr(fitted, method)(X), getattr(pickle.loads(pickle.dumps(fitted)), method)
    np.testing.assert_allclose(answer(X.iloc[rows, ::-1]), whole[rows], atol=1e-6)
    np.testing.assert_allclose(answer(X.iloc[[5]]), whole[[5]], atol=1e-6)


def test_fitting_again_gives_the_same_and_changes_no_input(classifier, fitted, data):
    X, y = data
    copy, again = X.copy(), clone(classifier)
    parameters = again.get_params()
    np.testing.assert_array_equal(again.fit(X, y).predict_proba(X), fitted.predict_proba(X))
    assert X.equals(copy) and all(value is parameters[name] for name, value in again.get_params().items())


def test_numbers_as_labels_keep_their_order_and_a_tiny_class_its_column(classifier, data):
    X, y = data[0], np.repeat([10, 2, 1], 16)
    y[0] = 7
    fitted = clone(classifier).fit(X, y, groups=np.arange(48) // 2)
    assert fitted.classes_.tolist() == [1, 2, 7, 10] and not fitted.predict_proba(X)[:, 2].any()
    assert (fitted.predict(X)[1:] == y[1:]).all()


def test_it_works_in_a_pipeline_a_search_and_cross_validation(classifier, data):
    pipeline = make_pipeline(VarianceThreshold(), clone(classifier)).set_output(transform="pandas")
    assert cross_val_score(pipeline, *data, cv=2, error_score="raise").min() > 0.9
    search = GridSearchCV(classifier, {"terms": [2, 4]}, cv=2, error_score="raise").fit(*data)
    assert search.best_estimator_.model_.ensemble.selected == search.best_params_["terms"]


def test_figures_of_test_patients_say_that_there_are_none(fitted):
    with pytest.raises(gg.InputError, match="learnt from every sample"):
        gg.class_term_chart(fitted.model_)


def test_mistakes_name_their_mend(classifier, data):
    X, y = data
    with pytest.raises(gg.InputError, match="set_output"):
        clone(classifier).fit(X.to_numpy(), y)
    with pytest.raises(gg.InputError, match="48 samples"):
        clone(classifier).fit(X, y[1:])
    with pytest.raises(gg.InputError, match="no recipe 'best'"):
        clone(classifier).set_params(recipe="best").fit(X, y)
    with pytest.raises(NotFittedError):
        classifier.predict(X)
