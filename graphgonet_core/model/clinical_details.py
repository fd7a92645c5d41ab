"""Each sample's site and sex, from the ways in which a user gives them."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.io.sources import Source, listing
from graphgonet_core.model.clinical import Clinical
from graphgonet_core.profiles import SampleDetails, SampleSheet, read_labels, read_sample_sheet

PerSample: TypeAlias = str | pd.Series | Mapping[str, str] | Sequence[str | None] | np.ndarray


def clinical_details(
    samples: Sequence[str],
    site: PerSample | None = None,
    sex: PerSample | None = None,
    sheet: Source | pd.DataFrame | None = None,
) -> list[Clinical]:
    """An entry for each sample. `site` and `sex` fill in what the sheet leaves open.

    >>> clinical_details(["P1", "P2"], site="Liver", sex={"p2": "F"})
    [Clinical(site='liver', sex=None), Clinical(site='liver', sex='female')]
    """
    sheets = [] if sheet is None else [read_sample_sheet(sheet)]
    for field, values in {"site": site, "sex": sex}.items():
        if values is not None:
            sheets.append(_as_sheet(samples, field, values))
    matches = [matched(each, samples) for each in sheets]
    return [first_given([match[sample] for match in matches if sample in match]) for sample in samples]


def matched(sheet: SampleSheet, samples: Sequence[str]) -> dict[str, SampleDetails]:
    """The samples' rows. A sheet that names none of them is a mistake."""
    details = sheet.match(samples)
    if not sheet.rows:
        raise InputError("The sample sheet names no sample. Fill in its sample column.", kind="sample_sheet")
    if samples and not details:
        raise InputError(
            f"Details were given for {listing(list(sheet.rows))}, but the samples are {listing(samples)}. "
            "Name them alike.",
            kind="sample_sheet",
        )
    return details


def first_given(details: Sequence[SampleDetails]) -> Clinical:
    """The first site and the first sex that these rows give."""
    site = next((row.site.strip().lower() for row in details if row.site), None)
    return Clinical(site, next((row.sex for row in details if row.sex), None))


def _as_sheet(samples: Sequence[str], field: str, values: PerSample) -> SampleSheet:
    table = read_labels([values] * len(samples) if isinstance(values, str) else values)
    if table.attrs["in_order"] and len(table) != len(samples):
        raise InputError(
            f"{field} has {len(table):,} values for {len(samples):,} samples. Give one for each."
        )
    names = list(samples) if table.attrs["in_order"] else table["sample"]
    return read_sample_sheet(pd.DataFrame({"sample": names, field: table["label"]}))
