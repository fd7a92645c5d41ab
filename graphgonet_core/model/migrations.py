"""From a model folder of an earlier format to the next."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphgonet_core.io.folders import Contents

_CENTILE_90 = 1.28  # standard deviations


def from_version_1(contents: Contents) -> Contents:
    """It has an output for each class, no leads, and no gene ranges: its classes' means and spreads stand in."""
    card, moments = dict(contents.details["card"]), contents.arrays["class_expression"]
    recipe = {"bounded" if name == "non_negative" else name: value for name, value in card["recipe"].items()}
    card["recipe"] = recipe | {"pseudocount": 4.0, "mixing": 0.0, "shifting": False}
    mean, reach = moments["mean"], _CENTILE_90 * moments["sd"]
    arrays = {
        "class_expression": {
            **moments,
            "group_mean": mean,
            "group_sd": moments["sd"],
            "neighbours": np.zeros(mean.shape, bool),
        },
        "gene_ranges": {"low": mean - reach, "median": mean, "high": mean + reach},
    }
    tables = {
        "outputs": pd.DataFrame({"class": range(len(card["class_names"])), "tissue": ""}),
        "range_genes": contents.tables["normaliser"].assign(symbol=contents.tables["genes"]["symbol"]),
        "other_studies": pd.DataFrame(columns=["label", "predicted", "status", "probability", "study"]),
    }
    details = {**contents.details, "card": card, "range_normaliser": contents.details["normaliser"]}
    return replace(
        contents, details=details, arrays={**contents.arrays, **arrays}, tables={**contents.tables, **tables}
    )
