"""The model as the library's users meet it."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from graphgonet_core.explanation.call_rows import call_row, call_table
from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.io.sources import Source
from graphgonet_core.locations import DEMO_MODEL
from graphgonet_core.model.clinical_details import PerSample, clinical_details
from graphgonet_core.model.folder import read_model, write_model
from graphgonet_core.model.methods import methods_text
from graphgonet_core.model.predictor import Prediction
from graphgonet_core.model.trained import TrainedModel
from graphgonet_core.profiles import Cohort, Data, Profiles, Unit, read_profiles


class Model(TrainedModel):
    """A trained ensemble. Get one from `load_model` or `train`. It is never changed, so threads can share it.

    Its methods take `data` in any form: a file, a folder or a list of files; a DataFrame with the genes in its
    rows or its columns; one sample's Series; AnnData; `Profiles`; or a `Cohort`. The gene ids and the unit are
    recognised, and `unit` overrides the latter. Data that do not suit the model raise `InputError`.

    Attributes:
        classes: the labels, in the order of the outputs. `card.class_names` has their full names.
        sites: the organs that `site` may name.
        terms: what the columns of `transform` and `relevances` stand for.
        test: results on patients who had no part in training.
    """

    @property
    def terms(self) -> pd.DataFrame:
        """Each term's `name`, `source` and number of `genes`, indexed by its id."""
        return self.graph.terms[["name", "source", "genes"]].rename_axis("term")

    @property
    def probe_map(self) -> pd.DataFrame | None:
        """The genes of a microarray model's probes. With it, numbered probes are not taken for Entrez ids."""
        return self.genes[["gene"]] if self.normaliser.kind == "probe" else None

    def read(self, data: Data | Cohort, *, unit: Unit | None = None) -> Profiles:
        """`read_profiles`, knowing the model's platform. Read once to use the same data in several calls."""
        expression = data.profiles if isinstance(data, Cohort) else data
        return read_profiles(expression, unit=unit, probe_map=self.probe_map)

    def predict(
        self,
        data: Data,
        site: PerSample | None = None,
        sex: PerSample | None = None,
        *,
        samples: Source | pd.DataFrame | None = None,
        unit: Unit | None = None,
    ) -> pd.DataFrame:
        """Name each sample's class, and say how far to trust that.

        Args:
            site: the organ that the biopsy was taken from: one for all samples, a Series or dict by sample,
                or a list in their order.
            sex: "female" or "male", given likewise.
            samples: a sample sheet with the columns `sample`, `site` and `sex`. It goes before the last two.

        Returns:
            A row for each sample, indexed by its name. Read `status` first: "confident", "uncertain" or
            "out_of_scope". `label`, its full `name` and its `probability` are missing when out of scope.
            `candidates` are the classes that remain, and `reason` says why. The command's reference lists
            the other columns.

        >>> from graphgonet_core.locations import EXAMPLES
        >>> load_model().predict(EXAMPLES / "tcga_rectum_examples.tsv.gz")["label"].tolist()
        ['COADREAD', 'COADREAD']
        """
        explanations = self.explain_each(data, site=site, sex=sex, samples=samples, unit=unit)
        calls = call_table(map(call_row, explanations))
        return calls.drop(columns="sample").set_axis(_sample_index(data, calls["sample"].tolist()))

    def predict_proba(
        self,
        data: Data,
        site: PerSample | None = None,
        sex: PerSample | None = None,
        *,
        samples: Source | pd.DataFrame | None = None,
        unit: Unit | None = None,
    ) -> pd.DataFrame:
        """Samples x classes: calibrated probabilities. The arguments are those of `predict`.

        A row sums to 1, and no value is above 0.999. The row assumes that the sample is of one of the classes,
        so disregard it where `predict` says "out_of_scope".
        """
        explanations = self.explain_each(data, site=site, sex=sex, samples=samples, unit=unit)
        rows = [(each.sample, each.call.probabilities) for each in explanations]
        index = _sample_index(data, [sample for sample, _ in rows])
        return pd.DataFrame([row for _, row in rows], index, pd.Index(self.classes, name="class"), float)

    def transform(self, data: Data, *, unit: Unit | None = None) -> pd.DataFrame:
        """Samples x terms: every term's activation, for a UMAP, a heat map or a survival model.

        A term's activation is tanh of a weighted sum of its genes' standardised expression and its children's
        activations, averaged over the members. It runs from -1 to 1, is given whether or not a member selects
        the term, and does not depend on the call. With the default recipe it mostly rises with the term's genes.
        A sample without any value gets NaN. The columns are term ids: `terms` has their names.
        """
        profiles = self.read(data, unit=unit)
        placements = self.placements(profiles, np.arange(len(profiles.samples)))
        rows = (self.ensemble.activations(each.x) if each.measured.any() else np.nan for each in placements)
        return self._by_term(data, profiles, rows)

    def relevances(self, data: Data, target: str | None = None, *, unit: Unit | None = None) -> pd.DataFrame:
        """Samples x terms: what each term adds to the score of the class `target`.

        A relevance is activation x output weight in the members that select the term, and 0 in the others,
        averaged. Most are 0. A row sums to the class's score less its bias.

        Without `target`, each row is for the sample's own call, and NaN if the sample is out of scope.
        """

        def relevances(prediction: Prediction) -> np.ndarray | float:
            label = target or prediction.call.label
            return self.term_relevances(prediction, label) if label else np.nan

        profiles = self.read(data, unit=unit)
        return self._by_term(data, profiles, map(relevances, self.predictions(profiles)))

    def explain(
        self,
        data: Data,
        site: PerSample | None = None,
        sex: PerSample | None = None,
        *,
        samples: Source | pd.DataFrame | None = None,
        unit: Unit | None = None,
    ) -> list[Explanation]:
        """Each sample's call, with the way to its evidence and figures. The arguments are those of `predict`."""
        return list(self.explain_each(data, site=site, sex=sex, samples=samples, unit=unit))

    def explain_each(
        self,
        data: Data,
        rows: np.ndarray | None = None,
        *,
        site: PerSample | None = None,
        sex: PerSample | None = None,
        samples: Source | pd.DataFrame | None = None,
        unit: Unit | None = None,
    ) -> Iterator[Explanation]:
        """As `explain`, for all samples or those at `rows`, without holding them all in memory."""
        profiles = self.read(data, unit=unit)
        clinical = clinical_details(profiles.samples, site, sex, samples)
        for prediction in self.predictions(profiles, rows, clinical):
            yield Explanation(**vars(prediction), model=self)

    def methods(self) -> str:
        """A methods paragraph for a paper, with the verdict of cross-validation, versions and references."""
        return methods_text(self)

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write a folder for `load_model` and `--model`. It holds no sample id and no patient's expression.

        Without `overwrite`, a folder that is not empty is refused. With it, only an earlier model is replaced.
        """
        write_model(self, Path(folder), overwrite=overwrite)

    def _by_term(self, data: Data, profiles: Profiles, rows: Iterable[np.ndarray | float]) -> pd.DataFrame:
        values = np.empty((len(profiles.samples), len(self.graph)), np.float32)
        for number, row in enumerate(rows):
            values[number] = row
        return pd.DataFrame(values, _sample_index(data, list(profiles.samples)), self.terms.index)


def _sample_index(data: Data, samples: list[str]) -> pd.Index:
    """The samples' names. Where a DataFrame numbers them, they stay numbers, so that results align with it."""
    axes = data.axes if isinstance(data, pd.DataFrame) else []
    own = [axis for axis in axes if len(axis) == len(samples) and list(map(str, axis)) == samples]
    return pd.Index(own[0] if own else samples, name="sample")


def load_model(folder: str | Path | None = None) -> Model:
    """Open a saved model.

    Args:
        folder: what `Model.save` or `graphgonet train` wrote, in this release or an earlier one. By default
            the demo model, which names tumour types from bulk RNA-seq.

    Raises:
        InputError: if the folder is not a model, is damaged, or comes from a newer release.
    """
    return read_model(Path(folder or DEMO_MODEL), Model)
