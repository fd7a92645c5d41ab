"""A job's process. It reads its work from the server's pipe, which is the only pickle that it opens."""

import os
import pickle
import shutil
import sys
import traceback

from graphgonet_core.errors import InputError


def main() -> None:
    if sys.platform != "win32":
        os.nice(5)  # pages come first
    job, work = pickle.load(sys.stdin.buffer)
    try:
        saved = job.folder / "saving" / "new"
        work(job).save(saved)
        saved.rename(job.destination)
        job.report(finished=True)
        shutil.rmtree(job.folder / "members", ignore_errors=True)
    except InputError as error:
        job.report(error=str(error))
    except MemoryError:
        job.report(error="The server ran out of memory. Use fewer samples, or a larger machine.")
    except OSError as error:
        job.report(error=f"The server could not read or write a file: {error.strerror}.")
    except Exception as error:
        # As in the server's log, the message is left out because it could quote a patient's file.
        print(*traceback.format_tb(error.__traceback__), type(error).__name__, sep="", file=sys.stderr)
        job.report(error="Something went wrong. The server's log says where.")


if __name__ == "__main__":
    main()
