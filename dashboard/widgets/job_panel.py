"""A visitor's jobs on a page: starting one, watching it, cancelling it and going on with it."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from graphgonet_core.errors import InputError

from ..jobs import runner, store
from ..jobs.runner import Job
from ..server.settings import settings
from . import library
from .cohort_form import ChosenCohort, Form, for_the_page
from .text import plain


@dataclass(frozen=True)
class Panel:
    """`show_work` draws what a job has done so far. `open_label` is the button for a finished one."""

    kind: store.Kind
    form: Form
    open_label: str
    show_work: Callable[[Job], None] = lambda job: None

    def show(self, title: str, fill_form: Callable[["Panel"], None]) -> None:
        """The jobs, and under them the form, which folds away while a job is running or ready."""
        with st.container():
            busy = self._show_jobs() and self._wish not in st.session_state
        with st.expander(title, expanded=not busy):
            try:
                fill_form(self)
            except InputError as error:
                st.error(for_the_page(error))
        # A wish to start at once must not outlive a form that could not start.
        if st.session_state.get(self._wish) == "any":
            del st.session_state[self._wish]

    def start_with(self, choices: dict[str, object], job: str = "any") -> None:
        """A button's callback: fill in the form, and start as soon as it describes `job`."""
        self.form.restore(choices)
        st.session_state[self._wish] = job

    def offer_start(
        self, label: str, name: str, chosen: ChosenCohort, identity: object, work: Callable[[], runner.Work]
    ) -> None:
        """The form's last button. `identity` is the settings that must agree for a stopped job to go on."""
        job = runner.job_at(library.home(), self.kind, chosen.fingerprint(identity))
        wished = st.session_state.get(self._wish) in ("any", job.folder.name)
        if st.button(label, type="primary", key=f"{self.form.name}-start") or wished:
            st.session_state.pop(self._wish, None)
            details = {"name": name, "files": chosen.files, "choices": self.form.choices()}
            try:
                runner.start(job, self.kind, work(), details, most=settings().max_jobs)
            except InputError as error:  # the button that asked for it may be far above
                st.toast(plain(error), duration="long")
                raise
            st.rerun()

    def opened(self) -> bool:
        """Whether the visitor has just asked to see a finished job's work."""
        return bool(st.session_state.pop(f"{self.form.name}-opened", False))

    @property
    def _wish(self) -> str:
        return f"{self.form.name}-wish"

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
        count = f": step {progress['done']} of {progress['total']}" * (
            0 < progress["done"] < progress["total"]
        )
        st.progress(progress["done"] / progress["total"], progress["stage"] + count)
        self.show_work(job)

    def _finished(self, job: Job) -> None:
        def open_it() -> None:
            library.choose_own(self.kind, folder)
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
            members = f" Finished members are kept: {kept}." * (kept > 0)
            st.markdown(f"**{plain(details['name'])}** stopped before its end.{members}", width="stretch")
            label = "Resume" if kept else "Start again"
            st.button(
                label,
                type="primary",
                key=f"resume-{key}",
                on_click=self.start_with,
                args=[details["choices"], key],
            )
            st.button("Discard", key=f"discard-{key}", on_click=self._discard, args=[job])
        if error := job.events[-1].get("error"):
            st.error(for_the_page(error))
        if st.session_state.get(self._wish) == key:
            files = f", starting with {plain(' and '.join(details['files']))}" * bool(details["files"])
            st.info(
                f"Your settings are back in the form below. The server keeps no input, so give it the same "
                f"files again{files}. The job goes on as soon as they match."
            )

    def _discard(self, job: Job) -> None:
        st.session_state.pop(self._wish, None)
        job.discard()
