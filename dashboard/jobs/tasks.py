"""What jobs do, in their own process. Bind all but the job with `functools.partial`."""

from typing import Any

from graphgonet_core.api import Model
from graphgonet_core.ontology import Ontology
from graphgonet_core.profiles import Cohort

from .runner import Job


def train_model(job: Job, *, cohort: Cohort, ontology: Ontology, **options: Any) -> Model:
    from graphgonet_core.training.pipeline import Progress, train

    def report(progress: Progress) -> None:
        member = progress.member
        curves = (
            {"member": member.number, "curves": member.curves.astype(float).round(4).tolist()}
            if member
            else {}
        )
        job.report(stage=progress.stage, done=progress.done, total=progress.total, **curves)

    model = train(cohort, ontology, checkpoints=job.folder / "members", progress=report, **options)
    if result := model.card.cross_validation:
        job.report(verdict=result.sentence)
    return model


def find_modules(job: Job, /, **options: Any) -> Any:
    from graphgonet_core.snsvm import analyse

    return analyse(
        progress=lambda done, total: job.report(stage="Fitting", done=done, total=total), **options
    )
