"""Samples to try a model on. Each is a file, and is read like any upload."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd

from graphgonet_core.api import Model
from graphgonet_core.io.sources import Upload
from graphgonet_core.locations import EXAMPLES
from graphgonet_core.model.class_names import TCGA_NAMES
from graphgonet_core.profiles import Unit, gene_table, read_profiles

_BREAST, _RECTUM = "tcga_breast_examples.tsv.gz", "tcga_rectum_examples.tsv.gz"
_LIVER_SHARE = 0.4
# By TCGA code: what the sample is, its file and its column.
_PATIENTS = {
    "BRCA": ("Breast tumour", _BREAST, "TCGA-AQ-A0Y5-01A-11R-A14M-07"),
    "COADREAD": ("Rectal tumour", _RECTUM, "TCGA-DY-A1DE-01A-11R-A155-07"),
    "NORMAL": ("Normal breast", _BREAST, "TCGA-E9-A1RH-11A-34R-A169-07"),
}


@dataclass(frozen=True)
class Example:
    """`note` says what it truly is. `label` is the class that it stands for, if there is one."""

    title: str
    note: str
    files: Callable[[], list[Upload]]
    label: str | None = None
    real: bool = False
    unit: Unit | None = None


def examples(model: Model) -> list[Example]:
    """One for each class, then many samples, a tumour in liver if it suits the model, and one out of scope."""
    names = model.card.class_names
    unit: Unit = "intensity" if model.card.unit.endswith("intensity") else "counts"
    unit = "scaled" if model.normaliser.prescaled else unit
    tcga = unit == "counts" and model.normaliser.kind == "gene"

    def averages(*labels: str) -> list[Upload]:
        mean = model.class_expression["mean"]
        columns = {f"Average of {names[label]}": mean[model.classes.index(label)] for label in labels}
        return _synthetic(model, "class_average.tsv", columns)

    def noise() -> list[Upload]:
        x = np.random.default_rng(0).normal(0, 3, len(model.normaliser.features))
        return _synthetic(model, "random_noise.tsv", {"Random noise": x})

    found, average = (
        [],
        "Not a patient: the average of the type's training samples, clearer than a real case.",
    )
    for label, name in names.items():
        if tcga and label.upper() in _PATIENTS and name == TCGA_NAMES[label.upper()]:
            title, file, sample = _PATIENTS[label.upper()]
            note = f"A real patient from TCGA: {title.lower()}."
            found.append(Example(title, note, partial(_patient, file, sample), label, real=True))
        else:
            found.append(Example(name, average, partial(averages, label), label, unit=unit))
    if any(example.real for example in found):
        note = (
            "Real TCGA patients: TCGA-DY are rectal, the others breast; -01 is a tumour, -11 normal tissue."
        )
        many = Example("12 samples at once", note, _all_patients, real=True)
    else:
        many = Example("All averages at once", average, partial(averages, *names), unit=unit)
    found.append(many)
    if any(example.real and example.label == "COADREAD" for example in found):
        note = f"Not a patient: a TCGA rectal tumour mixed with {_LIVER_SHARE:.0%} liver from the Human Protein Atlas."
        found.append(Example("Tumour in liver (simulated)", note, _tumour_in_liver))
    note = "Not a patient: a random value for every gene, to show how the model declines a sample."
    return [*found, Example("Out of scope: random noise", note, noise, unit=unit)]


def _synthetic(model: Model, name: str, columns: dict[str, np.ndarray]) -> list[Upload]:
    """A file whose samples the model's normaliser turns into about these standardised values."""
    table = model.normaliser.table
    values = pd.DataFrame(columns, table.index, dtype=float).mul(table["scale"], axis=0)
    values = values.add(table["mean"], axis=0)
    if not model.normaliser.prescaled:
        values = (np.exp2(values) - model.normaliser.pseudocount).clip(lower=0)
    return [Upload(name, values.round(3).to_csv(sep="\t", index_label="gene_id").encode())]


@cache
def _patient(file: str, sample: str) -> list[Upload]:
    table = pd.read_csv(EXAMPLES / file, sep="\t", usecols=["gene_id", sample])
    return [Upload(f"{sample}.tsv", table.to_csv(sep="\t", index=False).encode())]


@cache
def _tumour_in_liver() -> list[Upload]:
    (file,) = _patient(*_PATIENTS["COADREAD"][1:])
    tumour, liver = (
        pd.Series(profiles.values[0], profiles.features)
        for profiles in (read_profiles(file), read_profiles(EXAMPLES / "hpa_liver.tsv.gz", unit="tpm"))
    )
    lengths = gene_table()["length"].reindex(liver.index)
    reads = pd.DataFrame({"tumour": tumour, "liver": liver * lengths.fillna(lengths.median())}).dropna()
    mixture = reads / reads.sum() @ [1 - _LIVER_SHARE, _LIVER_SHARE] * reads["tumour"].sum()
    table = mixture.round().astype(int).rename("Simulated tumour in liver")
    return [Upload("simulated_tumour_in_liver.tsv", table.to_csv(sep="\t", index_label="entrez_id").encode())]


def _all_patients() -> list[Upload]:
    return [Upload(file, (EXAMPLES / file).read_bytes()) for file in (_BREAST, _RECTUM)]
