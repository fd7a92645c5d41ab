"""Results saved in earlier formats, as the next format has them."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from graphgonet_core.io.folders import Contents
from graphgonet_core.snsvm.enrichment import TermTest
from graphgonet_core.validation.intervals import beats_chance

# Version 1 kept no distances of its own. This is a little above the limits that cohorts of one tissue set.
DISTANCE_LIMIT = 6.0


def from_version_1(contents: Contents) -> Contents:
    """Version 1 has no shuffles, cautions, baseline or limit of resemblance, and did not count enriched terms."""
    details, tables = dict(contents.details), dict(contents.tables)
    sizes = np.array(list(details["about"]["class_sizes"].values()))
    validation = {name: details.pop(name) for name in ("confusion", "choices", "patients")}
    validation["class_patients"] = (sizes * validation["patients"] / sizes.sum()).tolist()
    details["validation"] = validation | {"logistic_regression": None}
    details["settings"] = details["settings"] | {"shuffles": 0}
    details |= {"cautions": [], "shuffled_p": [], "distance_limit": DISTANCE_LIMIT}

    selection, confusion = tables["selection"], np.array(validation["confusion"])
    shape = len(tables["grid"]), len(tables["genes"])
    weights = sparse.csr_array((selection["weight"], (selection["fit"], selection["gene"])), shape)
    test = TermTest(tables["terms"], tables["links"], details["about"]["candidates"])
    valid = beats_chance(np.mean(np.diag(confusion) / confusion.sum(axis=1)), validation["class_patients"])
    tables["grid"] = tables["grid"].assign(enriched_terms=test.count_enriched(weights) if valid else 0)
    return replace(contents, details=details, tables=tables)
