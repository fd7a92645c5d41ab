"""A cross-validated accuracy with what it should be compared with, and the verdict."""

from pydantic import BaseModel, ConfigDict, computed_field


def verdict_of(better_than_chance: bool) -> str:
    return "better than chance" if better_than_chance else "no better than chance"


class StudyAccuracy(BaseModel):
    """The model's accuracy on one study's samples, and the baselines' on the same."""

    model_config = ConfigDict(frozen=True)

    samples: int
    accuracy: float
    logistic_regression: float
    commonest_class: float  # the whole cohort's
    left_out_whole: bool  # those who scored it had seen none of its patients


class CrossValidation(BaseModel):
    """Pooled over the training patients, each scored by members that had not seen them.

    Accuracy counts the likeliest class, whatever the outcome of the call.
    """

    model_config = ConfigDict(frozen=True)

    accuracy: float
    balanced_accuracy: float
    interval: tuple[float, float]  # 95%, of the accuracy, counting patients, and allowing for whole studies
    baselines: dict[str, float]  # the accuracy of `commonest_class` and of `logistic_regression`
    balanced_baselines: dict[str, float]
    better_than_chance: bool
    samples: int
    patients: int
    studies: dict[str, StudyAccuracy]  # empty unless the cohort has several

    def __repr__(self) -> str:
        return f"<CrossValidation: {self.verdict}, {self.accuracy:.1%} of {self.samples:,} samples right>"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> str:
        return verdict_of(self.better_than_chance)

    @property
    def sentence(self) -> str:
        """The verdict and its grounds as a paragraph. It holds no text of the user's."""
        return " ".join(self.sentences)

    @property
    def sentences(self) -> list[str]:
        low, high = self.interval
        whole = sum(study.left_out_whole for study in self.studies.values())
        studies = f", with {whole} of {len(self.studies)} studies left out whole," if whole else ""
        unseen = sum(study.samples for study in self.studies.values() if study.left_out_whole)
        where = " on studies that it has not seen" if unseen > self.samples / 2 else ""
        commonest, logistic = self.baselines["commonest_class"], self.baselines["logistic_regression"]
        doubtful = self.better_than_chance and low <= commonest
        but = ", but not clearly more accurate than always naming the commonest class" if doubtful else ""
        sentences = [
            f"The model is {self.verdict}{where}{but}.",
            f"In cross-validation{studies} it was right for {self.accuracy:.1%} of {self.samples:,} samples "
            f"(95% interval {low:.1%} to {high:.1%}).",
            f"Always naming the commonest class gives {commonest:.1%}, and logistic regression {logistic:.1%}.",
            f"With every class counted equally it reaches {self.balanced_accuracy:.1%}, where guessing gives "
            f"{self.balanced_baselines['commonest_class']:.1%}.",
        ]
        if not self.better_than_chance:
            few = "patients and studies" if whole else "patients"
            sentences.append(
                f"With this many {few}, luck could give that. So the model makes no confident call, and its terms "
                "should not be interpreted."
            )
        return sentences
