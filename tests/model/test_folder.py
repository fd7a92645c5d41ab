import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from graphgonet_core import InputError, load_model
from graphgonet_core.model.folder import FORMAT
from tests.graphs import GENES, profiles_of


@pytest.fixture
def folder(leukaemia_folder, tmp_path):
    return shutil.copytree(leukaemia_folder, tmp_path / "model")


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_a_saved_model_gives_the_same_results(leukaemia, leukaemia_model, leukaemia_folder):
    opened, some = load_model(leukaemia_folder), leukaemia.profiles.take([0, 127])
    assert opened.summary() == leukaemia_model.summary()
    assert [e.record() for e in opened.explain(some)] == [e.record() for e in leukaemia_model.explain(some)]


def test_it_holds_no_pickle_and_no_sample_id(leukaemia, leukaemia_folder):
    assert {path.suffix for path in leukaemia_folder.iterdir()} == {".json", ".zst", ".parquet"}
    contents = FORMAT.read(leukaemia_folder)
    texts = {
        text
        for table in contents.tables.values()
        for text in table.reset_index().to_numpy().ravel()
        if isinstance(text, str)
    }
    # Entrez ids look like this cohort's sample ids.
    assert not (texts - set(contents.tables["genes"]["gene"])) & set(leukaemia.profiles.samples)
    assert not any(f'"{sample}"' in json.dumps(contents.details) for sample in leukaemia.profiles.samples)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: (f / "weights.safetensors.zst").write_bytes(b"cut"), "safetensors.zst does not match"),
        (lambda f: (f / "terms.parquet").unlink(), "terms.parquet is missing"),
        (lambda f: (f / "manifest.json").unlink(), "is not a GraphGONet model"),
        (lambda f: (f / "manifest.json").write_text("{"), "not valid JSON"),
        (lambda f: (f / "manifest.json").write_text("[]"), "describes something else"),
        (lambda f: edit_manifest(f, lambda m: m.update(format_version=3)), "newer GraphGONet"),
        (lambda f: edit_manifest(f, lambda m: m["details"]["card"].update(seed=5)), "has been changed"),
        (
            lambda f: edit_manifest(f, lambda m: m["checksums"].pop("atlas.safetensors.zst")),
            "do not fit together",
        ),
    ],
)
def test_a_damaged_foreign_or_newer_folder_gets_a_clear_message(folder, damage, message):
    damage(folder)
    with pytest.raises(InputError, match=message):
        load_model(folder)


def test_links_that_point_outside_the_inputs_never_reach_the_kernels(folder):
    contents = FORMAT.read(folder)
    links = {**contents.arrays["links"], "members": contents.arrays["links"]["members"] + 1}
    FORMAT.write(folder, replace(contents, arrays={**contents.arrays, "links": links}), overwrite=True)
    with pytest.raises(InputError, match="do not fit together"):
        load_model(folder)


def test_nothing_is_overwritten_unasked_and_other_files_never(leukaemia_model, folder, tmp_path):
    with pytest.raises(InputError, match="already exists"):
        leukaemia_model.save(folder)
    leukaemia_model.save(folder, overwrite=True)
    (folder / "my notes.txt").write_text("mine")
    with pytest.raises(InputError, match=r"my notes\.txt"):
        leukaemia_model.save(folder, overwrite=True)
    with pytest.raises(InputError, match="not a GraphGONet model"):
        leukaemia_model.save(tmp_path, overwrite=True)


def test_a_model_of_released_format_1_opens_whole_and_scores_as_it_did():
    """Never regenerate these files: they stand for what users have saved."""
    released = Path(__file__).parents[1] / "released"
    model, saved = load_model(released / "model-1"), json.loads((released / "model-1.json").read_text())
    values = [[100.0 + (n * 37) % 400 * (8 if 12 <= n < 24 else 1) for n in range(840)]]
    (explanation,) = model.explain(profiles_of(values, GENES))
    call, released_record = explanation.call, saved["record"]
    assert call.status == released_record["status"]
    assert call.probabilities == pytest.approx(released_record["probabilities"], rel=1e-4)
    assert explanation.why(call.likeliest).score == pytest.approx(released_record["score"], rel=1e-4)
    assert model.test.summary()["confusion"] == saved["summary"]["confusion"]
    assert model.top_terms("b").index[0] == "T2"
