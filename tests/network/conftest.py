import numpy as np
import pytest

from graphgonet_core import Recipe
from graphgonet_core.training.preparation import prepare
from tests.graphs import PLANTED, planted_cohort

SHORT = Recipe(terms=3, epochs=4)


@pytest.fixture(scope="package")
def data():
    cohort = planted_cohort([("a", "", 60, [1]), ("b", "", 40, [2]), ("c", "", 20, [3])])
    return prepare(cohort, np.arange(120), PLANTED, SHORT)[0]
