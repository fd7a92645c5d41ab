"""What a model says about itself."""

from pydantic import BaseModel, ConfigDict

from graphgonet_core.model.calls import Calibration
from graphgonet_core.network.recipes import Recipe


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
