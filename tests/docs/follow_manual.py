"""Does what a reader of the manual does: installs polygpu, saves the examples, builds them and runs them.

A block of code in a page means:

- a file, if its first line is a comment that holds a file's name alone;
- more lines for the project of getting-started.md, if its first line is ADDITION. A page with a CMakeLists.txt of
  its own is a project by itself;
- commands to run, if it is marked `console`. A command follows "$ ", and what it prints follows the command. A line
  of "..." stands for any lines, and under `console numbers-vary` a number stands for any number.

Commands that name build-check/ need the checker. No other block is run; fragments.awk collects the shorter examples.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIRST_PAGE = ROOT / "docs/getting-started.md"
ADDITION = "# Add to the CMakeLists.txt of getting-started.md"
FILE_NAME = re.compile(r"(?://|#|/\*) (\w+\.\w+)(?: \*/)?")
COMMAND_TIMEOUT_SECONDS = 300
# Open MPI on this machine alone, as any user and on any number of cores.
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "PMIX_MCA_pcompress_base_silence_warning": "1",
}


@dataclass
class Block:
    place: str
    tags: list[str]
    text: str


@dataclass
class Project:
    files: dict[str, str] = field(default_factory=dict)
    sessions: list[Block] = field(default_factory=list)


def blocks_of(page: Path) -> Iterator[Block]:
    text = page.read_text()
    for found in re.finditer(r"^```([^\n]*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        line = text.count("\n", 0, found.start()) + 1
        yield Block(f"{page.relative_to(ROOT)}:{line}", found[1].split(), found[2])


def file_name(block: Block) -> str | None:
    found = FILE_NAME.fullmatch(block.text.partition("\n")[0])
    return found[1] if found else None


def projects_of(pages: list[Path]) -> dict[str, Project]:
    projects: dict[str, Project] = {}
    for page in dict.fromkeys([FIRST_PAGE, *pages]):
        blocks = list(blocks_of(page))
        has_own_project = any(file_name(block) == "CMakeLists.txt" for block in blocks)
        project = projects.setdefault((page if has_own_project else FIRST_PAGE).stem, Project())
        for block in blocks:
            if name := file_name(block):
                if name in project.files:
                    sys.exit(f"{block.place}: another example is already called {name}")
                project.files[name] = block.text
            elif block.text.startswith(ADDITION):
                project.files["CMakeLists.txt"] += block.text
            elif "console" in block.tags:
                project.sessions.append(block)
            elif "int main(" in block.text:
                sys.exit(f"{block.place}: a whole program must begin with a comment that names its file")
    return projects


def shows(expected: str, printed: str, numbers_vary: bool) -> bool:
    def lines(text: str) -> list[str]:
        if numbers_vary:
            text = re.sub(r"[ \t]+", " ", re.sub(r"\d+(\.\d+)?(e[-+]\d+)?( ?[mµun]?s\b)?", "0", text))
        return [line.rstrip() for line in text.splitlines()]

    pattern = "".join(r"(.*\n)*" if line == "..." else re.escape(line) + "\n" for line in lines(expected))
    return re.fullmatch(pattern, "".join(line + "\n" for line in lines(printed))) is not None


def run_session(session: Block, folder: Path, environment: dict[str, str]) -> bool:
    """Each command must print what the page shows, and succeed unless the page goes on to show its status."""
    steps = [step.partition("\n") for step in re.split(r"^\$ ", session.text, flags=re.MULTILINE)[1:]]
    status = 0
    for index, (command, _, expected) in enumerate(steps):
        finished = subprocess.run(
            ["bash", "-c", f"exec 2>&1; (exit {status}); {command}"],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            timeout=COMMAND_TIMEOUT_SECONDS,
            check=False,
        )
        status = finished.returncode
        shows_status = index + 1 < len(steps) and steps[index + 1][0] == "echo $?"
        printed = finished.stdout.replace(f"{folder}/", "/home/you/examples/")
        if not shows(expected, printed, "numbers-vary" in session.tags) or (status != 0 and not shows_status):
            print(
                f"{session.place}: $ {command}\nThe page shows:\n{expected}With status {status}, it printed:\n{printed}"
            )
            return False
    return True


def run_quietly(*command: str | Path) -> None:
    finished = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if finished.returncode != 0:
        sys.exit(f"{finished.stdout}\nThis failed: {' '.join(map(str, command))}")


def build(project: Project, folder: Path, prefix: Path, cmake: str) -> None:
    folder.mkdir()
    for name, text in project.files.items():
        (folder / name).write_text(text)
    # With no build type nothing is optimized, which is the quickest to compile.
    run_quietly(cmake, "-S", folder, "-B", folder / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
    run_quietly(cmake, "--build", folder / "build", "--parallel", jobs)
    for other_name in ("build-check", "build-debug"):
        (folder / other_name).symlink_to("build")


def reader_environment(home: Path, prefix: Path) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("POLYGPU_")}
    for vendor in ("CUDA", "HIP", "ROCR"):
        environment.pop(f"{vendor}_VISIBLE_DEVICES", None)
    return environment | MPI_SETTINGS | {"HOME": str(home), "PATH": f"{prefix}/bin:{environment['PATH']}"}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cmake", default="cmake")
    parser.add_argument("--build", type=Path, required=True, help="polygpu's build folder")
    parser.add_argument("--run", choices=["sim", "check", "nothing"], required=True, help="whose commands to run")
    parser.add_argument("pages", type=Path, nargs="+")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        prefix = home / "polygpu-sim"
        run_quietly(arguments.cmake, "--install", arguments.build, "--prefix", prefix)
        for name, project in projects_of([page.resolve() for page in arguments.pages]).items():
            build(project, home / name, prefix, arguments.cmake)
            print("built", *project.files)
            for session in project.sessions:
                needs_checker = "build-check/" in session.text
                if arguments.run == "check" or (arguments.run == "sim" and not needs_checker):
                    results.append(run_session(session, home / name, reader_environment(home, prefix)))
                else:
                    print(f"{session.place}: left to the {'check' if needs_checker else 'sim'} preset")
    print(f"{sum(results)} of {len(results)} sessions went as the manual shows")
    if not all(results) or (not results and arguments.run != "nothing"):
        sys.exit(1)


if __name__ == "__main__":
    main()
