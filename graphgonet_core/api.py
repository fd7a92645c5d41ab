"""The model as the library's users meet it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from graphgonet_core.explanation.sample import Explanation
from graphgonet_core.locations import DEMO_MODEL
from graphgonet_core.model.clinical import Clinical, Sex
from graphgonet_core.model.folder import read_model, write_model
from graphgonet_core.model.trained import TrainedModel
from graphgonet_core.profiles import Profiles


class Model(TrainedModel):
    """Get one from `load_model` or `train`. It is never changed, so threads can share it."""

    def explain(
        self, profiles: Profiles, *, site: str | None = None, sex: Sex | None = None
    ) -> list[Explanation]:
        """A call and its evidence for each sample. Raises `InputError` if the file does not suit the model."""
        return list(self.explain_each(profiles, site=site, sex=sex))

    def explain_each(
        self,
        profiles: Profiles,
        rows: np.ndarray | None = None,
        *,
        site: str | None = None,
        sex: Sex | None = None,
    ) -> Iterator[Explanation]:
        """As `explain`, for the samples at `rows`, without holding them all in memory."""
        clinical = [Clinical(site, sex)] * len(profiles.samples)
        for prediction in self.predictions(profiles, rows, clinical):
            yield Explanation(**vars(prediction), model=self)

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        write_model(self, Path(folder), overwrite=overwrite)


def load_model(folder: str | Path | None = None) -> Model:
    """Open a saved model, or the demo model."""
    return read_model(Path(folder or DEMO_MODEL), Model)
