"""A visitor's jobs on a page: starting one, watching it, cancelling it and going on with it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from graphgonet_core.errors import InputError
from graphgonet_core.profiles import Selection

from ..jobs import runner, store
from ..jobs.runner import Job
from ..server.settings import settings
from . import library
from .form import Form, for_the_page, redraw_after_restart
from .text import plain


@dataclass(frozen=True)
class Request:
    """A job to start. `identity` is the settings that must agree for a stopped job to go on.

    `work` is called only at the start, and may raise `InputError` to prevent it.
    """

    name: str
    cohort: Selection
    identity: object
    work: Callable[[], runner.Work]

    @property
    def fingerprint(self) -> str:
        receipt = self.cohort.profiles.receipt
        text = repr(
            (receipt.sha256, receipt.unit, receipt.matched, self.cohort.table.to_csv(), self.identity)
        )
        return hashlib.sha256(text.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Panel:
    """`show_work` draws what a job has done so far. `open_label` is the button for a finished one.

    Opening one clears the address's parameters `resets`.
    """

    kind: store.Kind
    form: Form
    open_label: str
    show_work: Callable[[Job], None] = lambda job: None
    resets: tuple[str, ...] = ()

    def show(self, title: str, fill_form: Callable[["Panel"], None]) -> None:
        """The jobs, and under them the form, which folds away while a job is running or ready."""
        with st.container():
            redraw_after_restart()
            busy = self._show_jobs() and self._resuming not in st.session_state
        notice = st.container()
        self.form.begin()
        with st.expander(title, expanded=not busy):
            try:
                fill_form(self)
            except InputError as error:
                st.error(for_the_page(error))
        for job in runner.jobs_of(library.home(), self.kind):
            if job.folder.name == st.session_state.get(self._resuming):
                notice.info(_what_is_needed(job.details.get("uploads", {}), self.form.files()))

    def offer_start(self, label: str, request: Request) -> None:
        """The form's last button. A job that is being resumed starts without it."""
        resumed = st.session_state.get(self._resuming) == self._job(request).folder.name
        if st.button(label, type="primary", key=f"{self.form.name}-start") or resumed:
            try:
                self.start(request, self.form.choices(), self.form.files())
            except InputError as error:  # the button that asked for it may be far above
                st.toast(for_the_page(error), duration="long")
                raise

    def start(self, request: Request, choices: dict[str, Any], uploads: dict[str, dict[str, str]]) -> None:
        """Start it and draw the page again. `choices` and `uploads` fill in the form for the same request."""
        st.session_state.pop(self._resuming, None)
        details = {"name": request.name, "uploads": uploads, "choices": choices}
        with st.spinner("Checking"):
            work = request.work()
        runner.start(self._job(request), self.kind, work, details, most=settings().max_jobs)
        st.rerun()

    def opened(self) -> bool:
        """Whether the visitor has just asked to see a finished job's work."""
        return bool(st.session_state.pop(f"{self.form.name}-opened", False))

    @property
    def _resuming(self) -> str:
        """The session's key for the job that goes on as soon as the form describes it."""
        return f"{self.form.name}-resuming"

    def _job(self, request: Request) -> Job:
        return runner.job_at(library.home(), self.kind, request.fingerprint)

    def _show_jobs(self) -> bool:
        states = {job: job.state for job in runner.jobs_of(library.home(), self.kind)}
        for job, state in states.items():
            with st.container(border=True):
                if state == "running":
                    st.fragment(self._running, run_every=1)(job)
                elif state == "finished":
                    self._finished(job)
                else:
                    self._stopped(job)
        return not {"running", "finished"}.isdisjoint(states.values())

    def _running(self, job: Job) -> None:
        if not job.folder.exists() or job.state != "running":
            st.rerun()
        progress = next(event for event in reversed(job.events) if "stage" in event)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"**{plain(job.details['name'])}** is in progress. You can leave this page.", width="stretch"
            )
            if st.button("Cancel", key=f"cancel-{job.folder.name}"):
                job.stop()
                st.rerun()
        stage, done, total = progress["stage"], progress["done"], progress["total"]
        st.progress(done / total, f"{stage}: step {done} of {total}" if 0 < done < total else stage)
        self.show_work(job)

    def _finished(self, job: Job) -> None:
        def open_it() -> None:
            library.choose_own(self.kind, folder, self.resets)
            st.session_state[f"{self.form.name}-opened"] = True
            job.discard()

        there, key = (folder := job.destination).exists(), job.folder.name
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"**{plain(job.details['name'])}** {'is ready' if there else 'was deleted'}.", width="stretch"
            )
            if there:
                st.button(self.open_label, type="primary", key=f"open-{key}", on_click=open_it)
            st.button("Dismiss", key=f"dismiss-{key}", on_click=job.discard)
        if there:
            self.show_work(job)

    def _stopped(self, job: Job) -> None:
        details, key = job.details, job.folder.name
        kept = len({event["member"] for event in job.events if "member" in event})
        with st.container(horizontal=True, vertical_alignment="center"):
            members = f" Finished members are kept: {kept}." if kept else ""
            st.markdown(f"**{plain(details['name'])}** stopped before its end.{members}", width="stretch")
            label = "Resume" if kept else "Start again"
            st.button(label, type="primary", key=f"resume-{key}", on_click=self._resume, args=[job])
            st.button("Discard", key=f"discard-{key}", on_click=self._discard, args=[job])
        if error := job.events[-1].get("error"):
            st.error(for_the_page(error))

    def _resume(self, job: Job) -> None:
        self.form.restore(job.details["choices"])
        st.session_state[self._resuming] = job.folder.name

    def _discard(self, job: Job) -> None:
        st.session_state.pop(self._resuming, None)
        job.discard()


def _what_is_needed(needed: dict[str, dict[str, str]], given: dict[str, dict[str, str]]) -> str:
    """How the form differs from the job that is to go on, file by file."""
    states = {}
    for label, file in needed.items():
        if label not in given:
            states[label] = f"give {plain(file['name'])} again."
        elif given[label]["sha256"] != file["sha256"]:
            states[label] = f"{plain(given[label]['name'])} **differs** from the job's {plain(file['name'])}."
    for label in given.keys() - needed.keys():
        states[label] = f"the job had none. Remove {plain(given[label]['name'])}."
    if not states:
        return (
            "The files are the job's, but a setting differs. Press its button again to put the settings back."
        )
    states = {label: f"{plain(file['name'])} matches." for label, file in needed.items()} | states
    return (
        "Your settings are back in the form below. The server saves no input, so the job needs the same files "
        "again, and goes on as soon as they match.\n\n"
    ) + "\n".join(f"- **{label}:** {state}" for label, state in states.items())
