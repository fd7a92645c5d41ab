import errno
import gzip
import io
import threading
import zipfile
import zlib
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from graphgonet_core.cli.commands.fetch import Resource
from graphgonet_core.cli.main import app
from graphgonet_core.errors import InputError
from graphgonet_core.fetch import RESOURCES, download, fetch, tcga
from graphgonet_core.ontology import load_ontology
from graphgonet_core.profiles import gene_table, read_cohort

LINKS, INFO = RESOURCES["string"].file_names
PIECE = 1 << 16


def packed(text):
    return gzip.compress(text.encode(), 1)


class Files(BaseHTTPRequestHandler):
    """`server.troubles` has an entry for each next answer: a status, or how many bytes to send before hanging up."""

    def do_GET(self):
        self.server.asked.append(name := self.path[1:])
        trouble = self.server.troubles.pop(0) if self.server.troubles else None
        if name not in self.server.files:
            return self.send_error(404)
        if isinstance(trouble, HTTPStatus):
            return self.send_error(trouble)
        content = self.server.files[name]
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if self.server.resumes else 0
        self.send_response(206 if start else 200)
        self.send_header("ETag", zlib.crc32(content))
        self.send_header("Content-Length", len(content) - start + self.server.missing_bytes)
        self.end_headers()
        self.server.sent += len(content[start:][:trouble])
        self.wfile.write(content[start:][:trouble])


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A server on loopback that hands out `files`."""
    monkeypatch.setenv("GRAPHGONET_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "PAUSES", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        server.files, server.asked, server.missing_bytes = {LINKS: packed("a"), INFO: packed("b")}, [], 0
        server.troubles, server.resumes, server.sent = [], True, 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def large(seed):
    return gzip.compress(b"a" + np.random.default_rng(seed).bytes(10 * PIECE), 0)


def test_the_command_prints_paths_and_downloads_once(mirror, tmp_path):
    for _ in range(2):
        result = CliRunner().invoke(app, ["fetch", "string", "--mirror", mirror.url])
        assert result.stdout.splitlines() == [str(tmp_path / LINKS), str(tmp_path / INFO)]
    assert mirror.asked == [LINKS, INFO]
    assert (tmp_path / LINKS).read_bytes() == mirror.files[LINKS]
    mirror.files[LINKS] = packed("newer")
    assert fetch("string", refresh=True, mirror=mirror.url)[0].read_bytes() == mirror.files[LINKS]
    assert list(Resource) == list(RESOURCES)


@pytest.mark.parametrize(
    ("info", "missing_bytes", "message"),
    [
        (None, 0, "answered 404"),
        (packed("c"), 5, "broke off"),
        (packed("c")[:-6], 0, "damaged"),
        (b"<html>Please log in</html>", 0, "web page"),
        (b"", 0, "damaged"),
    ],
    ids=["absent", "cut off", "cut at the source", "login page", "empty"],
)
def test_a_failure_leaves_the_old_files(mirror, tmp_path, info, missing_bytes, message):
    before = {path: path.read_bytes() for path in fetch("string", mirror=mirror.url)}
    mirror.files = {LINKS: packed("newer")} | ({} if info is None else {INFO: info})
    mirror.missing_bytes = missing_bytes
    with pytest.raises(InputError, match=message):
        fetch("string", refresh=True, mirror=mirror.url)
    assert {path: path.read_bytes() for path in tmp_path.glob("[!.]*")} == before


@pytest.mark.parametrize("resumes", [True, False])
def test_a_download_outlasts_a_busy_server_and_broken_connections(mirror, resumes):
    mirror.files[LINKS], mirror.resumes = large(0), resumes
    mirror.troubles = [HTTPStatus.SERVICE_UNAVAILABLE, PIECE, 2 * PIECE, HTTPStatus.BAD_GATEWAY, 3 * PIECE]
    assert fetch("string", mirror=mirror.url)[0].read_bytes() == mirror.files[LINKS]
    assert mirror.sent - sum(map(len, mirror.files.values())) == (0 if resumes else 6 * PIECE)


@pytest.mark.parametrize("changed", [False, True])
def test_the_next_run_goes_on_unless_the_file_has_changed(mirror, tmp_path, changed):
    mirror.files[INFO], mirror.troubles = large(0), [None, 4 * PIECE, 0, 0]
    with pytest.raises(InputError, match="goes on from where it stopped"):
        fetch("string", mirror=mirror.url)
    mirror.sent = 0
    if changed:
        mirror.files[INFO] = large(1)
    paths = fetch("string", mirror=mirror.url)
    assert paths[1].read_bytes() == mirror.files[INFO] and set(tmp_path.iterdir()) == set(paths)
    assert changed or mirror.sent == len(mirror.files[INFO]) - 4 * PIECE


def test_fetched_ontologies_load_by_name(mirror):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("ReactomePathways.gmt", "Repair\tR-HSA-2\tTP53\tATM\n")
    mirror.files = {
        "go-basic.obo": b"[Term]\nid: GO:0005634\nname: nucleus\nnamespace: cellular_component\n",
        "HUMAN-uniprot.gaf.gz": packed(
            "DB\tP04637\tTP53\t\tGO:0005634\t\tIDA\t\tC\t\t\tprotein\ttaxon:9606\n"
        ),
        "ReactomePathwaysRelation.txt": b"R-HSA-1\tR-HSA-2\n",
        "ReactomePathways.gmt.zip": archive.getvalue(),
        "ReactomePathways.txt": b"R-HSA-1\tEverything\tHomo sapiens\n",
    }
    fetch("go", mirror=mirror.url)
    fetch("reactome", mirror=mirror.url)
    assert load_ontology("current-cc").annotations.to_numpy().tolist() == [["GO:0005634", "7157"]]
    assert load_ontology("reactome").terms["name"].tolist() == ["Everything", "Repair"]


def test_geo_annotations_become_probe_maps(mirror):
    annotation = (
        "^Annotation\n#ID = ID from Platform data table\n!platform_table_begin\n"
        "ID\tGene title\tGene symbol\tGene ID\tUniGene title\n"
        "1007_s_at\ta\tMIR4640///DDR1\t100616237///780\t\n"
        '1053_at\t"b\tRFC2\t5982\t\n'
        "2_x_at\tc\tHBA1///HBA2\t3039///3040\t\n"
        "AFFX-1_at\n!platform_table_end\n"
    )
    mirror.files = dict.fromkeys(RESOURCES["probes"].file_names, packed(annotation))
    for path in fetch("probes", mirror=mirror.url):
        assert path.match("probes_*.tsv.gz")
        lines = gzip.decompress(path.read_bytes()).decode().splitlines()
        assert lines == ["probe_id\tentrez_id", "1007_s_at\t780", "1053_at\t5982", "2_x_at\t", "AFFX-1_at\t"]


def test_tcga_becomes_a_cohort(mirror, monkeypatch):
    monkeypatch.setattr(tcga, "_BLOCK_CHARACTERS", 20_000)
    samples = ["TCGA-AA-0001-01", "TCGA-AA-0001-11", "TCGA-AA-0002-03", "TCGA-AA-0003-20", "TCGA-AA-0004-01"]
    diseases = ["lung adenocarcinoma", "lung adenocarcinoma", "acute myeloid leukemia", "sarcoma"]
    phenotypes = pd.DataFrame({"sample": samples[:4], "sample_type": "", "_primary_disease": diseases})
    genes = [*gene_table().query("coding").index[:3000], "ENSG00000251562.7", "ENSG00000999999.1"]
    counts = np.random.default_rng(0).integers(0, 2000, (len(genes), 6))
    matrix = pd.DataFrame(np.log2(counts + 1).round(4), genes, [*samples, samples[0]])
    texts = phenotypes.to_csv(sep="\t", index=False), matrix.to_csv(sep="\t", index_label="sample")
    mirror.files = dict(zip(RESOURCES["tcga"].file_names, map(packed, texts), strict=True))

    expression, labels = fetch("tcga", mirror=mirror.url)
    assert sorted(expression.parent.iterdir()) == [labels, expression]
    np.testing.assert_array_equal(pd.read_parquet(expression).set_index("gene"), counts[:3000, :3])
    assert read_cohort(expression, labels).table[
        ["sample", "label", "patient", "tissue"]
    ].to_numpy().tolist() == [
        ["TCGA-AA-0001-01", "LUAD", "TCGA-AA-0001", "lung"],
        ["TCGA-AA-0001-11", "NORMAL", "TCGA-AA-0001", "lung"],
        ["TCGA-AA-0002-03", "LAML", "TCGA-AA-0002", "blood"],
    ]


def test_colon_and_rectum_are_the_one_type_that_the_demo_has(demo_model):
    assert tcga.STUDIES["colon adenocarcinoma"] == tcga.STUDIES["rectum adenocarcinoma"]
    assert tcga.STUDIES["colon adenocarcinoma"][0] in demo_model.classes


@pytest.mark.parametrize("name", ["probes", "tcga"])
def test_a_changed_layout_is_refused_and_the_download_is_kept(mirror, tmp_path, name):
    mirror.files = dict.fromkeys(RESOURCES[name].file_names, packed("a\tb\n1\t2\n"))
    for _ in range(2):
        with pytest.raises(InputError, match="not laid out as expected"):
            fetch(name, mirror=mirror.url)
    assert mirror.asked == RESOURCES[name].file_names and not any(tmp_path.glob("[!.]*"))


def test_a_cache_that_cannot_be_written_says_how_to_move_it(mirror, monkeypatch):
    monkeypatch.setattr(Path, "mkdir", Mock(side_effect=OSError(errno.EROFS, "")))
    with pytest.raises(InputError, match="set GRAPHGONET_CACHE"):
        fetch("string", mirror=mirror.url)
