"""A library that is built with the checker loads into Python, and its race fails the process."""

import subprocess
import sys

LOAD_AND_RUN = "import ctypes, sys; ctypes.CDLL(sys.argv[1]).run(sys.argv[2] == 'right')"


def run(library: str, form: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(
        [sys.executable, "-c", LOAD_AND_RUN, library, form], capture_output=True, text=True, check=False
    )


def main(library: str) -> None:
    right = run(library, "right")
    assert right.returncode == 0 and not right.stderr, right
    wrong = run(library, "wrong")
    assert wrong.returncode == 66, wrong
    assert "polygpu: race:" in wrong.stderr and "extension.cu:16" in wrong.stderr, wrong


if __name__ == "__main__":
    main(sys.argv[1])
