"""`graphgonet serve`."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from graphgonet_core.errors import InputError


def command(
    model: Annotated[
        list[Path] | None,
        Option(help="A model's folder; repeat for more. Default: the demo model."),
    ] = None,
    snsvm: Annotated[
        list[Path] | None,
        Option(help="A folder from `graphgonet snsvm`; repeat for more. Default: the example."),
    ] = None,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="Default: the first free one from 8501.")
    ] = None,
    browser: Annotated[bool, Option(help="Open the dashboard in this machine's browser.")] = True,
    max_upload: Annotated[
        int | None, Option(min=1, metavar="MB", help="Largest upload. Default: 500.")
    ] = None,
    max_jobs: Annotated[int, Option(min=1, help="Trainings and fits that may run at once.")] = 2,
    quota: Annotated[int, Option(min=1, metavar="MB", help="Disk space for each visitor's models.")] = 2000,
    host: Annotated[
        str, Option(help="Where to listen. Beyond this machine needs --sign-in or --demo.")
    ] = "127.0.0.1",
    url: Annotated[str | None, Option(help="The address that visitors type, behind a proxy.")] = None,
    sign_in: Annotated[
        Path | None,
        Option(
            exists=True, dir_okay=False, help="TOML file: an OpenID Connect provider, and who may come in."
        ),
    ] = None,
    demo: Annotated[bool, Option("--demo", help="Examples only: no upload, training or writes.")] = False,
) -> None:
    """Open the dashboard."""
    from graphgonet_dashboard.server.settings import Settings
    from graphgonet_dashboard.server.startup import run

    # Without a desktop, Python would start a text browser in the server's own terminal.
    desktop = sys.platform != "linux" or any(map(os.environ.get, ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER"]))
    chosen = Settings(
        models=_distinct(model) or Settings.models,
        results=_distinct(snsvm),
        max_jobs=max_jobs,
        quota=quota,
        demo=demo,
        sign_in=sign_in,
        url=url,
        open_browser=browser and desktop and url is None,
    )
    run(chosen, host=host, port=port, max_upload=max_upload)


def _distinct(folders: list[Path] | None) -> tuple[Path, ...]:
    for folder in folders or ():
        if not folder.is_dir():
            from graphgonet_core.io.folders import refuse_if_cut_off

            refuse_if_cut_off(folder)
            raise InputError(f"There is no folder {folder}.")
    return tuple(dict.fromkeys(folder.resolve() for folder in folders or ()))
