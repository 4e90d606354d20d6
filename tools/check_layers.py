"""Fails on an #include that the table of layers in docs/architecture.md does not allow: check_layers.py [ROOT]"""

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

TABLE_PAGE = "docs/architecture.md"
TABLE_HEAD = "| Layer | Holds | Public headers | May include |"
PUBLIC_HEADERS = "include/polygpu/"
CHECKED_FOLDERS = ("backends", "include", "samples", "src", "tools")
SOURCE_SUFFIXES = {".c", ".cpp", ".cu", ".cuh", ".h", ".hip", ".hpp", ".inc"}
# Where the build looks for a header. Each backend has its own vendor.hpp and <polygpu/backend/...>.
SEARCH_PATH = (
    "include",
    "src",
    "backends",
    "tools",
    "tests",
    "samples/common",
    "backends/*",
    "backends/*/include",
    "src/compat/*/include",
)
GENERATED_HEADERS = {"embedded_headers.inc", "missing.inc", "our_headers.inc", "our_words.inc"}
INCLUDE = re.compile(r'\s*#\s*include\s*(?P<quote>["<])(?P<name>[^">]+)')


class TableError(Exception):
    pass


@dataclass(frozen=True)
class Layer:
    name: str
    # Folders end in a slash.
    paths: tuple[str, ...]
    # The names of lower layers, and patterns for single files.
    may_include: tuple[str, ...]


class Layers:
    def __init__(self, page: str) -> None:
        if TABLE_HEAD not in page:
            raise TableError(f"there is no table that starts with {TABLE_HEAD}")
        rows = page.split(TABLE_HEAD)[1].split("\n\n")[0].strip().splitlines()[1:]
        self.by_name = {layer.name: layer for layer in map(parse_row, rows)}
        names = list(self.by_name)
        for place, layer in enumerate(self.by_name.values()):
            for entry in layer.may_include:
                if entry in names[: place + 1]:
                    raise TableError(f"{layer.name} names {entry}, which is not below it")
                if entry.endswith("/") and entry not in names:
                    raise TableError(f"{layer.name} names {entry}, which is not a layer")

    def layer_of(self, file: str) -> Layer | None:
        """The layer with the longest path that leads to the file."""
        owners = {path: layer for layer in self.by_name.values() for path in layer.paths if file.startswith(path)}
        return owners[max(owners, key=len)] if owners else None

    def allows(self, layer: Layer, header: str) -> bool:
        if self.layer_of(header) == layer or any(fnmatchcase(header, pattern) for pattern in layer.may_include):
            return True
        return any(self.allows(self.by_name[entry], header) for entry in layer.may_include if entry in self.by_name)


def parse_row(row: str) -> Layer:
    paths, _, headers, may_include = (re.findall("`([^`]+)`", cell) for cell in row.strip("|").split("|"))
    return Layer(paths[0], (*paths, *(PUBLIC_HEADERS + header for header in headers)), tuple(may_include))


def headers_named(name: str, folders: list[Path], root: Path) -> list[str]:
    """Each file of the project that an include of `name` can mean, relative to the root."""
    return sorted({os.path.relpath(folder / name, root) for folder in folders if (folder / name).is_file()})


def problems_in(file: Path, root: Path, layers: Layers, search_path: list[Path]) -> Iterator[str]:
    path = file.relative_to(root).as_posix()
    layer = layers.layer_of(path)
    if layer is None:
        yield f"{path}: it is in no layer"
        return
    for number, line in enumerate(file.read_text(errors="replace").splitlines(), start=1):
        include = INCLUDE.match(line)
        if include is None or include["name"] in GENERATED_HEADERS:
            continue
        is_quoted = include["quote"] == '"'
        beside = headers_named(include["name"], [file.parent], root) if is_quoted else []
        headers = beside or headers_named(include["name"], search_path, root)
        if is_quoted and not headers:
            yield f"{path}:{number}: {include['name']} is not a header of the project"
        # Of the headers that every backend supplies, a backend gets its own.
        if any(layers.layer_of(header) == layer for header in headers):
            continue
        for header in headers:
            if not layers.allows(layer, header):
                yield f"{path}:{number}: {layer.name} may not include {header}"


def main() -> int:
    root = (Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1]).resolve()
    try:
        layers = Layers((root / TABLE_PAGE).read_text())
    except TableError as error:
        print(f"{TABLE_PAGE}: {error}", file=sys.stderr)
        return 1
    search_path = [folder for pattern in SEARCH_PATH for folder in root.glob(pattern)]
    files = sorted(
        file for folder in CHECKED_FOLDERS for file in (root / folder).rglob("*") if file.suffix in SOURCE_SUFFIXES
    )
    problems = [problem for file in files for problem in problems_in(file, root, layers, search_path)]
    if problems:
        print(*problems, f"The table of layers is in {TABLE_PAGE}.", sep="\n", file=sys.stderr)
        return 1
    print(f"The includes of {len(files)} files keep to the layers.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
