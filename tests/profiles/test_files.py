import gzip
import io
import re
import tarfile
import zipfile

import pytest

from graphgonet_core.errors import InputError
from graphgonet_core.profiles import Upload, read_each, read_profiles


def counts(tp53, title="count"):
    return f"gene\t{title}\nTP53\t{tp53}\nEGFR\t70\nMYC\t5\n".encode()


def write(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    return folder


def tp53_by_sample(sources):
    parts = [reading.profiles for reading in read_each(sources)]
    return [(s, value) for part in parts for s, value in zip(part.samples, part.values[:, 0], strict=True)]


@pytest.mark.parametrize(
    ("paths", "title", "names"),
    [
        (["A/final.tsv", "B/final.tsv"], "count", ["A", "B"]),
        (["A/salmon/quant.sf", "B/salmon/quant.sf"], "count", ["A", "B"]),
        (["A/genes.fpkm_tracking", "B/genes.fpkm_tracking"], "FPKM", ["A", "B"]),
        (["A/fc.txt", "B/fc.txt"], "accepted_hits.bam", ["A", "B"]),
        (["A.txt", "B.txt", "C.txt"], "tumour", ["A", "B", "C"]),
        (["run1/A.tsv", "run1/B.tsv", "run2/A.tsv"], "count", ["run1/A", "B", "run2/A"]),
        (["A.csv", "A.tsv"], "count", ["A.csv", "A.tsv"]),
    ],
)
def test_every_file_gets_its_own_name(paths, title, names, tmp_path):
    write(tmp_path, {path: counts(100 + i, title) for i, path in enumerate(paths)})
    expected = [(name, 100 + i) for i, name in enumerate(names)]
    assert tp53_by_sample(tmp_path) == tp53_by_sample([tmp_path / path for path in paths]) == expected
    assert read_profiles(tmp_path).samples == tuple(names)


def test_gene_and_isoform_files_are_one_sample(tmp_path):
    genes = ["A.genes.results", "B/quant.genes.sf", "C/genes.fpkm_tracking", "D.isoforms.results"]
    others = [
        "A.isoforms.results",
        "B/quant.sf",
        "B/cmd_info.json",
        "C/isoforms.fpkm_tracking",
        "A.stat/A.cnt",
    ]
    write(tmp_path, dict.fromkeys(genes, counts(100)) | dict.fromkeys(others, counts(200)))
    assert tp53_by_sample(tmp_path) == [(name, 100) for name in "ABCD"]


def test_a_refusal_does_not_stop_the_rest(tmp_path):
    write(tmp_path, {"a.tsv": counts(100), "b.tsv": b"Dear colleague\n", "c.tsv": counts(101)})
    (tmp_path / "none").mkdir()
    readings = list(read_each([tmp_path, tmp_path / "none", tmp_path / "absent.tsv", tmp_path / "a.tsv"]))
    assert [reading.refusal is None for reading in readings] == [True, False, True, False, False]
    assert readings[1].file == str(tmp_path / "b.tsv")
    with pytest.raises(InputError, match=re.escape(readings[1].file)):
        read_profiles(tmp_path)


def test_matrices_that_share_a_sample(panel):
    files = [Upload(name, panel.to_csv().encode()) for name in ("a.csv", "b.csv")]
    assert [reading.profiles.samples[0] for reading in read_each(files)] == ["P1", "P1 (b)"]
    with pytest.raises(InputError, match="More than one file has a sample named P1"):
        read_profiles(files)


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return stream.getvalue()


def tarred(files):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for path, data in files.items():
            part = tarfile.TarInfo(path)
            part.size = len(data)
            archive.addfile(part, io.BytesIO(data))
    return stream.getvalue()


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_gdc_download_is_read_within_the_limits(pack, monkeypatch):
    files = {
        "MANIFEST.txt": b"id\tfilename\n",
        "u1/B.htseq.counts.gz": gzip.compress(counts(100)),
        "u1/annotations.txt": b"id\n",
        "u2/A.counts": counts(101),
    }
    download = Upload("download", pack(files))
    assert tp53_by_sample(download) == [("B", 100), ("A", 101)]
    assert [reading.profiles.receipt.file for reading in read_each(download)][1] == "A.counts"
    assert read_profiles(download).samples == ("B", "A")
    with pytest.raises(InputError, match="damaged"):
        read_profiles(Upload("download", download.data[:150]))
    monkeypatch.setattr("graphgonet_core.io.sources.MAX_UPLOAD_BYTES", 2**20)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_profiles(Upload("download", pack({f"{i}.tsv": bytes(2**19) for i in range(3)})))
