"""Keeping finished work: none is lost or done twice, and none joins work from other data or settings."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pandas as pd

from graphgonet_core.errors import InputError
from graphgonet_core.experiments.ensembles import EnsembleSummary
from graphgonet_core.experiments.plan import Run
from graphgonet_core.experiments.results import COLUMNS, FORMAT, About, Results
from graphgonet_core.io.folders import MANIFEST
from graphgonet_core.io.outputs import disk_errors, write_file
from graphgonet_core.network.recipes import RECIPES


class ResultStore:
    """The results' folder, and beside it a hidden one for the runs and members that have not yet been saved there.

    A pending run is one small file, named by a digest of all that it depends on, so no other run finds it.
    """

    def __init__(self, out: Path, about: About) -> None:
        self._out, self._about = out, about
        self._pending = out.with_name(f".{out.name}.graphgonet-runs")

    def read(self, recipes: Iterable[str] = (), members: Mapping[str, int] = {}) -> Results:
        """What has been saved, if work with these recipes and ensemble sizes may be added to it."""
        settings = self._about.settings | {f"{name} recipe": asdict(RECIPES[name]) for name in recipes}
        settings |= {f"number of members for the {name} recipe": count for name, count in members.items()}
        if not (self._out / MANIFEST).exists():
            if self._out.exists() and (not self._out.is_dir() or any(self._out.iterdir())):
                raise InputError(f"{self._out} already holds something else. Choose another folder.")
            saved = Results(self._about, pd.DataFrame(columns=list(COLUMNS)).astype(COLUMNS), {})
        else:
            saved = Results.load(self._out)
            FORMAT.check_destination(self._out, overwrite=True)
        earlier = saved.about.settings
        if changed := [name for name, value in settings.items() if earlier.get(name, value) != value]:
            raise InputError(
                f"{self._out} holds runs with a different {' and '.join(changed)}, and they cannot be mixed. "
                "Choose another folder, or go back to the earlier settings."
            )
        update = {
            "name": self._about.name or saved.about.name or self._out.name,
            "description": self._about.description or saved.about.description,
            "settings": dict(sorted((earlier | settings).items())),
        }
        return Results(saved.about.model_copy(update=update), saved.runs, saved.ensembles)

    def is_pending(self, run: Run) -> bool:
        return self._file(run).exists()

    def add_pending(self, run: Run, row: Mapping[str, Any]) -> None:
        with disk_errors(self._out):
            self._pending.mkdir(parents=True, exist_ok=True, mode=0o700)
        write_file(self._file(run), json.dumps(row).encode())

    def save_runs(self, runs: Iterable[Run]) -> None:
        """Move those that are pending into the results."""
        if not (pending := list(filter(self.is_pending, runs))):
            return
        saved = self.read({run.prepared_by for run in pending})
        rows = pd.DataFrame([json.loads(self._file(run).read_bytes()) for run in pending]).astype(COLUMNS)
        table = pd.concat([saved.runs, rows]).drop_duplicates(list(Run._fields))
        replace(saved, runs=table.sort_values(list(Run._fields), ignore_index=True)).save(self._out)
        for run in pending:
            self._file(run).unlink()
        self._remove_pending_folder()

    def checkpoints(self, recipe: str) -> Path:
        """A folder for an ensemble's finished members."""
        return self._pending / self._digest(recipe)

    def save_ensemble(self, recipe: str, ensemble: EnsembleSummary) -> None:
        saved = self.read([recipe], {recipe: ensemble.metrics.members})
        replace(saved, ensembles={**saved.ensembles, recipe: ensemble}).save(self._out)
        shutil.rmtree(self.checkpoints(recipe))
        self._remove_pending_folder()

    def finish(self) -> Results:
        """All that has been saved, under the name and description that were last given."""
        results = self.read()
        results.save(self._out)
        return results

    def _remove_pending_folder(self) -> None:
        with suppress(OSError):  # other work is still pending
            self._pending.rmdir()

    def _file(self, run: Run) -> Path:
        return self._pending / f"{self._digest(run.prepared_by, run)}.json"

    def _digest(self, recipe: str, run: Run | None = None) -> str:
        return hashlib.sha256(repr((self._about.settings, RECIPES[recipe], run)).encode()).hexdigest()[:32]
