"""Fails where a unity build lets one file's private name meet another file's name: check_unity.py BUILD...

Files that are compiled as one see each other's private functions, so a call can quietly go to the wrong overload.
Each BUILD is a folder that CMake has configured. Universal Ctags reads the declarations.
"""

import json
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

CTAGS = ["ctags-universal", "--language-force=C++", "--kinds-C++=cfgpstuv", "--fields=+n", "--output-format=json"]
# Or Ctags takes a test's local variables for global ones, and a kernel's bounds for its name.
MACROS = ["-DTEST_CASE(...)=void test()", "-DTEMPLATE_TEST_CASE(...)=void test()", "-D__launch_bounds__(...)="]
UNNAMED = "__anon"


@dataclass(frozen=True)
class Declaration:
    name: str
    namespace: tuple[str, ...]  # Without the unnamed ones.
    file: Path
    line: int
    is_private: bool

    def meets(self, other: "Declaration") -> bool:
        """Whether an unqualified use can find both: one namespace is the other, or lies inside it."""
        return self.file != other.file and all(a == b for a, b in zip(self.namespace, other.namespace))


def output_of(command: list[str], folder: str | None = None) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


@cache
def declarations_in(file: Path) -> list[Declaration]:
    """Those at namespace scope."""
    declarations = []
    for tag in map(json.loads, output_of([*CTAGS, *MACROS, "-f", "-", str(file)]).splitlines()):
        if tag.get("scopeKind", "namespace") != "namespace" or tag["name"].startswith(("operator", UNNAMED)):
            continue
        scopes = tag["scope"].split("::") if "scope" in tag else []
        named = tuple(scope for scope in scopes if not scope.startswith(UNNAMED))
        is_static = re.search(r"\bstatic\b", tag["pattern"]) is not None
        is_private = file.suffix == ".cpp" and (len(named) < len(scopes) or is_static)
        declarations.append(Declaration(tag["name"], named, file, tag["line"], is_private))
    return declarations


def files_read_by(compilation: dict[str, str]) -> list[Path]:
    """The sources and the headers of one entry of compile_commands.json, but for the system's."""
    command = shlex.split(compilation["command"])
    del command[command.index("-o") : command.index("-o") + 2]
    rule = output_of([*command, "-MM"], compilation["directory"]).replace("\\\n", " ")
    return [Path(compilation["directory"], name).resolve() for name in shlex.split(rule)[1:]]


def clashes_among(files: list[Path]) -> Iterator[str]:
    by_name = defaultdict(list)
    for file in files:
        for declaration in declarations_in(file):
            by_name[declaration.name].append(declaration)
    for name, declarations in by_name.items():
        for private in (declaration for declaration in declarations if declaration.is_private):
            if other := next(filter(private.meets, declarations), None):
                yield f"{private.file}:{private.line}: the private '{name}' meets that of {other.file}:{other.line}"


def main() -> int:
    united = [
        compilation
        for build in sys.argv[1:]
        for compilation in json.loads(Path(build, "compile_commands.json").read_text())
        if "/Unity/" in compilation["file"]
    ]
    if not united:
        print("Name at least one folder with a unity build in it.", file=sys.stderr)
        return 2
    clashes = sorted({clash for compilation in united for clash in clashes_among(files_read_by(compilation))})
    if clashes:
        print(*clashes, "Give each of these a name of its own.", sep="\n", file=sys.stderr)
        return 1
    print(f"No private names meet in {len(united)} unity files.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
