import re
import tomllib
from pathlib import Path

import pandas as pd
import pytest

import graphgonet_core as gg

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"^ *```python\n(.*?)```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def users_files(tmp_path_factory):
    """The files that examples take to be the reader's own: five breast tumours and five normals."""
    folder = tmp_path_factory.mktemp("files")
    counts = pd.read_table(gg.EXAMPLES / "tcga_breast_examples.tsv.gz", index_col=0)
    labels = pd.DataFrame({"sample": counts.columns})
    labels["label"] = ["normal" if sample[13] == "1" else "tumour" for sample in counts]
    counts.to_csv(folder / "counts.tsv", sep="\t")
    counts.to_parquet(folder / "counts.parquet")
    counts.iloc[:, :1].to_csv(folder / "patient.tsv", sep="\t")
    labels.to_csv(folder / "labels.tsv", sep="\t", index=False)
    labels.to_csv(folder / "labels.csv", index=False)
    (folder / "edges.tsv").write_text("a\tb\nMKI67\tTOP2A\nTOP2A\tCDK1\nADIPOQ\tLEP\nLEP\tPLIN1\n")
    (folder / "edges.csv").write_text("child,parent\nmitosis,growth\nfat,growth\n")
    (folder / "sets.gmt").write_text("mitosis\t-\tMKI67\tTOP2A\tCDK1\nfat\t-\tADIPOQ\tLEP\tPLIN1\n")
    return folder


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_python_examples_run(page, users_files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in users_files.iterdir():
        Path(file.name).symlink_to(file)
    code = "\n".join(examples(page))
    exec(compile(code, page.name, "exec"), {})
    for saved in re.findall(r'save(?:_figure)?\(.*?"([\w.-]+)"\)$', code, re.MULTILINE):
        assert Path(saved).exists()


def test_the_citation_names_this_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
