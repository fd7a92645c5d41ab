import time
from functools import partial

import numpy as np
import pandas as pd
import psutil
import pytest
from graphgonet_dashboard.jobs import runner
from graphgonet_dashboard.jobs.tasks import train_model
from graphgonet_dashboard.widgets.models import MODELS

from graphgonet_core import InputError, load_model, train
from graphgonet_core.ontology import Ontology
from graphgonet_core.profiles import Cohort


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def start(home, work, most=2):
    job = runner.job_at(home, MODELS, "0123456789abcdef")
    runner.start(job, MODELS, work, {"name": "Mine"}, most=most)
    return job


def test_a_killed_job_leaves_no_input_and_goes_on_from_its_members(leukaemia, tmp_path):
    terms, genes = [f"T:{i}" for i in range(40)], leukaemia.profiles.genes["gene"].unique()[:2000]
    ontology = Ontology(
        "Sets",
        "1",
        pd.DataFrame({"name": [*terms, "root"], "definition": ""}, [*terms, "T:root"]),
        pd.DataFrame({"child": terms, "parent": "T:root"}),
        pd.DataFrame({"term": np.repeat(terms, 50), "gene": genes}),
    )
    cohort = Cohort(leukaemia.profiles, leukaemia.table.assign(sample="secret-" + leukaemia.table["sample"]))
    options = {"cohort": cohort, "ontology": ontology, "members": 20, "device": "cpu"}
    job = start(tmp_path / "ann", partial(train_model, **options))
    wait_until(lambda: any("member" in event for event in job.events))
    psutil.Process(job.details["pid"]).kill()
    wait_until(lambda: job.state == "stopped")

    members = {path: path.stat().st_mtime_ns for path in job.folder.glob("members/*.safetensors")}
    assert len(members) >= sum("member" in event for event in job.events) > 0
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {path.name for path in files if "members" not in path.parts} == {"job.json", "events.jsonl"}
    assert not any(b"secret" in path.read_bytes() for path in files)
    assert (tmp_path / "ann").stat().st_mode & 0o077 == 0

    before = len(job.events)
    start(tmp_path / "ann", partial(train_model, **options))
    wait_until(lambda: job.events[-1].get("done", 0) > len(members) and len(job.events) > before)
    assert all(path.stat().st_mtime_ns == written for path, written in members.items() if path.exists())
    wait_until(lambda: job.state != "running")
    assert job.state == "finished"
    resumed, whole = load_model(job.destination), train(**options)
    np.testing.assert_array_equal(resumed.ensemble.arrays["weights"], whole.ensemble.arrays["weights"])
    wait_until(lambda: not (job.folder / "members").exists())


def test_jobs_are_bounded_for_each_owner_and_for_the_server(tmp_path):
    work = partial(train_model, cohort=None, ontology="bp")
    first = start(tmp_path / "ann", work)
    psutil.Process(first.details["pid"]).suspend()
    try:
        with pytest.raises(InputError, match="You have a job running"):
            start(tmp_path / "ann", work)
        with pytest.raises(InputError, match="The server is busy"):
            start(tmp_path / "bob", work, most=1)
    finally:
        first.stop()
    assert first.state == "stopped"
    start(tmp_path / "bob", work, most=1).discard()
    assert (
        runner.jobs_of(tmp_path / "ann", MODELS) == [first] and runner.jobs_of(tmp_path / "bob", MODELS) == []
    )


def test_an_unexpected_failure_is_logged_without_its_message(tmp_path, capfd):
    job = start(tmp_path / "secret", int)  # its message would quote its argument
    wait_until(lambda: job.state != "running")
    assert (job.state, job.events[-1]) == (
        "failed",
        {"error": "Something went wrong. The server's log says where."},
    )
    assert capfd.readouterr().err.endswith("\nTypeError\n")


def test_a_reused_process_id_is_not_taken_for_the_job(tmp_path):
    job = runner.job_at(tmp_path, MODELS, "0")
    job.folder.mkdir(parents=True)
    (job.folder / "job.json").write_text(f'{{"pid": {psutil.Process().pid}, "destination": "models/x"}}')
    (job.folder / "events.jsonl").write_text('{"stage": "Tra')
    job.report(stage="Training", done=1, total=2)
    assert job.state == "stopped"
