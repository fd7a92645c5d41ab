import errno
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from graphgonet_core.errors import InputError
from graphgonet_core.io.outputs import locked, replacing, write_file


@pytest.fixture
def report(tmp_path):
    write_file(tmp_path / "reports" / "report.pdf", b"old")
    return tmp_path / "reports" / "report.pdf"


@pytest.mark.parametrize(
    ("number", "kind", "advice"),
    [
        (errno.ENOSPC, "disk_full", "Free some space"),
        (errno.EDQUOT, "disk_full", "Free some space"),
        (errno.EROFS, "read_only", "Make it writable"),
    ],
)
def test_a_failed_write_says_what_to_do_and_keeps_the_old_file(report, number, kind, advice):
    with pytest.raises(InputError, match=advice) as error, replacing(report) as draft:
        draft.write_bytes(b"half")
        raise OSError(number, "")
    assert error.value.kind == kind
    assert {path: path.read_bytes() for path in report.parent.iterdir()} == {report: b"old"}


def test_a_replaced_file_keeps_its_permissions_and_links(report, tmp_path):
    report.chmod(0o600)
    (tmp_path / "link.pdf").symlink_to(report)
    write_file(tmp_path / "link.pdf", b"new")
    assert (report.read_bytes(), report.stat().st_mode & 0o777) == (b"new", 0o600)


def test_a_folder_is_not_replaced_by_a_file(report):
    with pytest.raises(InputError, match="not an ordinary file"):
        write_file(report.parent, b"new")


def test_one_run_at_a_time_has_a_place_and_a_killed_run_lets_go(tmp_path):
    def take():
        with locked(tmp_path / "model"), locked(tmp_path / "model"):
            return True

    hold = "import sys, pathlib; from graphgonet_core.io.outputs import locked\n"
    hold += "with locked(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    command = [sys.executable, "-c", hold, tmp_path / "model"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with pytest.raises(InputError, match="Another run is writing"):
            take()
        other.kill()
    with locked(tmp_path / "model"), ThreadPoolExecutor() as threads:
        assert threads.submit(take).exception().kind == "busy"
    assert take() and not any(tmp_path.iterdir())
