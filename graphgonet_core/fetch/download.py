"""One file from the web, whole or not at all. What arrives of a broken download is kept, to go on from."""

import gzip
import time
import zipfile
import zlib
from http import HTTPStatus
from pathlib import Path

import requests
from rich.console import Console
from rich.progress import DownloadColumn, Progress, TransferSpeedColumn

from graphgonet_core.errors import InputError

PAUSES = (1, 2, 4, 8)  # seconds before each new attempt, for as long as none gets further
_CHUNK = 1 << 16


def download(url: str, path: Path) -> None:
    """Save `url` as `path`, with a progress bar on standard error, and check that it arrived whole."""
    partial = path.with_name(f"partial.{path.name}")
    furthest, pauses = _size(partial), list(PAUSES)
    while True:
        try:
            _go_on(url, partial, path.name)
            break
        except requests.RequestException as error:
            if _size(partial) > furthest:
                furthest, pauses = _size(partial), list(PAUSES)
            if not (pauses and _may_pass(error)):
                onward = " The same command goes on from where it stopped." if furthest else ""
                raise InputError(f"Could not download {url}: {_cause(error)}.{onward}", "download") from None
            time.sleep(pauses.pop(0))
    if not _is_whole(partial):
        partial.unlink()
        raise InputError(
            f"Could not download {url}: what arrived is damaged, or is a web page and not the file. "
            "Check whether the network asks for a login, and try again.",
            "download",
        )
    partial.replace(path)


def _go_on(url: str, partial: Path, title: str) -> None:
    """Add the rest to what has arrived, or start afresh if the server cannot send it or the file has changed."""
    have, version_file = _size(partial), partial.with_name(f"{partial.name}.version")
    # Asking for the bytes as they are stored makes the announced length the one to expect.
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with requests.get(url, headers=headers, stream=True, timeout=60) as response:
        start = have if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0
        total = start + int(response.headers.get("Content-Length", 0))
        version = repr((total, response.headers.get("ETag"), response.headers.get("Last-Modified")))
        changed = start and not (version_file.exists() and version_file.read_text() == version)
        if changed or (have and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE):
            partial.unlink()
            return _go_on(url, partial, title)
        response.raise_for_status()
        columns = (*Progress.get_default_columns(), DownloadColumn(), TransferSpeedColumn())
        with (
            Progress(*columns, console=Console(stderr=True)) as bar,
            partial.open("ab" if start else "wb") as file,
        ):
            version_file.write_text(version)
            task = bar.add_task(title, total=total or None, completed=start)
            for chunk in response.iter_content(_CHUNK):
                bar.advance(task, file.write(chunk))


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _may_pass(error: requests.RequestException) -> bool:
    """Whether trying again could help."""
    match error:
        case requests.HTTPError(response=requests.Response(status_code=status)):
            return status >= 500 or status in {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS}
        case requests.exceptions.SSLError():
            return False
    return isinstance(
        error, requests.ConnectionError | requests.Timeout | requests.exceptions.ChunkedEncodingError
    )


def _cause(error: requests.RequestException) -> str:
    match error:
        case requests.HTTPError(response=requests.Response(status_code=status, reason=reason)):
            return f"the server answered {status} {reason}"
        case requests.exceptions.SSLError():
            return "its certificate was not accepted. Set REQUESTS_CA_BUNDLE if your network has its own"
        case requests.ConnectionError() | requests.Timeout():
            return "the server cannot be reached. Check the network, and HTTPS_PROXY if you need a proxy"
        case requests.exceptions.ChunkedEncodingError():
            return "the connection broke off"
    return str(error)


def _is_whole(path: Path) -> bool:
    """Whether the file has content, is no web page and, if it is compressed, matches its own checksum."""
    try:
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                return archive.testzip() is None
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            head = file.read(_CHUNK).lstrip()
            while file.read(_CHUNK):
                pass
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError):
        return False
    return head[:1] not in {b"", b"<"}
