"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from graphgonet_core.cli.console import set_quiet


def _be_quiet(asked: bool) -> None:
    if asked:
        set_quiet(True)


Quiet = Annotated[bool, Option("--quiet", "-q", callback=_be_quiet, help="Print no notes and no progress.")]
Files = Annotated[
    list[Path],
    Argument(help="Expression files, each with one sample or many, or folders or archives of them."),
]
Site = Annotated[
    str | None, Option(metavar="TISSUE", help="The organ that the biopsies were taken from, such as liver.")
]
Sex = Annotated[str | None, Option(metavar="female|male", help="The patients' sex.")]
SampleSheet = Annotated[
    Path | None,
    Option(
        "--samples", metavar="SHEET", help="A table of each sample's site and sex, for where they differ."
    ),
]
Expression = Annotated[Path, Argument(help="An expression matrix, or a folder with one file a sample.")]
Labels = Annotated[Path, Argument(help="A table of samples and their classes.")]
LabelColumn = Annotated[str | None, Option(help="The column of LABELS that holds the class.")]
PatientColumn = Annotated[str | None, Option(help="The column of LABELS that holds the patient.")]
TissueColumn = Annotated[str | None, Option(help="The column of LABELS that holds the tissue.")]
Keep = Annotated[
    list[str] | None,
    Option(metavar="COLUMN=VALUE", help="Use only these samples. Repeat it for more values or columns."),
]
Unit = Annotated[
    str | None,
    Option(
        parser=str.lower,
        metavar="NAME",
        help="The values' unit, if not recognised: counts, tpm, log_tpm...",
    ),
]
ProbeMap = Annotated[Path | None, Option(help="A table of probe sets and their genes.")]
ModelFolder = Annotated[Path | None, Option("--model", help="A saved model. Default: the demo model.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what an earlier run wrote to --out.")]
Device = Annotated[str, Option(help="auto, cpu or cuda.")]
BatchColumn = Annotated[
    str | None, Option(help="The column that holds the batch. Default: batch, pipeline, study or platform.")
]
OntologyName = Annotated[
    str, Option(help="bp, mf or cc; current-bp etc. or reactome once fetched; or an OBO file or edge list.")
]
Annotations = Annotated[Path | None, Option(help="A GAF, gene2go or GMT file for the ontology.")]
Namespace = Annotated[str | None, Option(help="The part of an OBO file to use: bp, mf, cc, all, ...")]
TermNames = Annotated[Path | None, Option(help="Term ids and names, such as ReactomePathways.txt.")]
ExcludeEvidence = Annotated[list[str] | None, Option(help="An evidence code to leave out, such as IEA.")]
Scheduler = Annotated[
    str | None,
    Option("--dask", metavar="ADDRESS", help="A Dask scheduler to train on. The cohort is sent to it."),
]
