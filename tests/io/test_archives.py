import io
import json
import zipfile

import pandas as pd
import pytest

from graphgonet_core import InputError
from graphgonet_core.io import archives
from graphgonet_core.io.folders import Contents
from graphgonet_core.model.folder import FORMAT
from graphgonet_core.profiles import Upload
from graphgonet_core.snsvm import DEMO_RESULT


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as target:
        for name, data in files.items():
            target.writestr(name, data)
    return Upload("given.zip", file.getvalue())


@pytest.fixture
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    FORMAT.write(folder, Contents({"a": 1}, {}, {"table": pd.DataFrame({"x": [0] * 1000})}))
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("prefix", ["", "model/", "Downloads\\my model\\"])
def test_only_the_listed_files_are_unpacked_wherever_they_lie(files, prefix, tmp_path):
    others = {"__MACOSX/model/._manifest.json": "", f"{prefix}patients.parquet": "secret"}
    archives.unpack(zipped({prefix + name: data for name, data in files.items()} | others), FORMAT, tmp_path)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == files


def test_a_listed_name_cannot_lead_out_of_the_folder(tmp_path):
    names = ["../out.parquet", "..", "C:out.parquet"]
    manifest = json.dumps({"kind": FORMAT.kind, "checksums": dict.fromkeys(names, "")})
    (folder := tmp_path / "inner").mkdir()
    archives.unpack(zipped({"manifest.json": manifest, **dict.fromkeys(names, "x")}), FORMAT, folder)
    assert {path.name for path in tmp_path.rglob("*")} == {"inner", "manifest.json"}


@pytest.mark.parametrize(
    ("upload", "message"),
    [
        (Upload("given.zip", b"gene,count"), "not a plain zip"),
        (zipped({"counts.parquet": "secret"}), "has no manifest.json"),
        (zipped({"manifest.json": "[]", "counts.parquet": "secret"}), "describes something else"),
        (zipped({"manifest.json": "{"}), "damaged"),
        (zipped({"a/manifest.json": "{}", "b/manifest.json": "{}"}), "holds 2 saved folders"),
        (
            Upload("given.zip", archives.pack(DEMO_RESULT)),
            "is a GraphGONet SVM result, not a GraphGONet model",
        ),
    ],
)
def test_a_foreign_zip_is_refused_before_anything_is_written(upload, message, tmp_path):
    with pytest.raises(InputError, match=f"^given.zip .*{message}"):
        archives.unpack(upload, FORMAT, tmp_path)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_TABLE_VALUES"])
def test_limits_on_the_unpacked_size(files, limit, monkeypatch, tmp_path):
    monkeypatch.setattr(archives, limit, 999)
    with pytest.raises(InputError, match="past the limit"):
        archives.unpack(zipped(files), FORMAT, tmp_path)
