"""What a model says about itself."""

from pydantic import BaseModel, ConfigDict

from graphgonet_core.model.calibration import Calibration
from graphgonet_core.network.recipes import Recipe
from graphgonet_core.validation.summary import CrossValidation


class Card(BaseModel):
    """`name`, `description` and the class names are a user's own text."""

    model_config = ConfigDict(frozen=True)

    name: str
    description: str  # sources and limits, from whoever trained the model
    notes: tuple[str, ...]  # what training found in the cohort
    version: str  # of GraphGONet
    seed: int
    recipe: Recipe
    ontology: str
    ontology_version: str
    cohort_sha256: str
    unit: str
    class_names: dict[str, str]  # label to full name, in the order of the outputs
    training_sizes: dict[str, int]  # samples by label, validation patients included
    controls: int  # members trained on shuffled labels for the term frequencies, and then discarded
    calibration: Calibration
    cross_validation: CrossValidation | None = None  # a model of format 1 has none
    # For a label, the classes that are taken for it and are too small to calibrate or were left out.
    mistaken_small_classes: dict[str, tuple[str, ...]] = {}

    def __repr__(self) -> str:
        return f"<Card {self.name!r}: {len(self.class_names)} classes, {self.recipe.name} recipe>"

    @property
    def no_better_than_chance(self) -> bool:
        return self.cross_validation is not None and not self.cross_validation.better_than_chance
