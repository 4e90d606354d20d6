"""Lists the public names that headers declare: the vendor's compiler preprocesses them, and ctags reads the result."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import cache

Names = dict[str, set[str]]  # By header.

LINE_MARKER = re.compile(r'# \d+ "([^"]*)"')
MACRO = re.compile(r"#(define|undef) (\w+)")
INCLUDE_GUARD = re.compile(r"#define \w+_(H|HPP|h)_* ?")
HEADER_MARK = "#pragma polygpu_header "
# Programs name what is in these. The others hold the vendors' helpers.
PUBLIC_NAMESPACES = {"", "cooperative_groups", "cub", "hipcub", "thrust::cuda", "thrust::hip"}
# Unnamed namespaces, and inline ones that hold a version.
TRANSPARENT_NAMESPACE = re.compile(r"__anon\w+|__v1|(HIP)?(CUB|THRUST)_\d\w+|_?V_\d\w+")


class ToolFailed(Exception):
    """A compiler or ctags could not do its work."""


def run(command: list[str]) -> "subprocess.CompletedProcess[str]":
    try:
        return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    except OSError as error:
        raise ToolFailed(f"cannot run {command[0]}: {error.strerror}") from error


def output_of(command: list[str]) -> str:
    result = run(command)
    if result.returncode != 0:
        raise ToolFailed(f"{' '.join(command)} failed:\n{result.stderr}")
    return result.stdout


def preprocess(compiler: list[str], headers: list[str]) -> list[str]:
    """Includes each header that is installed, after a mark with its name."""
    with tempfile.NamedTemporaryFile("w", suffix=".cu") as source:
        for header in headers:
            source.write(f"#if __has_include(<{header}>)\n{HEADER_MARK}{header}\n#include <{header}>\n#endif\n")
        source.flush()
        return output_of([*compiler, source.name]).splitlines()


def declarations(code: list[str]) -> Iterator[tuple[str, int]]:
    """The qualified name and the line's index of each function, type, constant and variable outside a class."""
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as source:
        source.write("\n".join(code))
        source.flush()
        options = ["--kinds-c++=cefgpstuvxN", "--extras=-{anonymous}", "--sort=no", "-x", "--_xformat=%N|%n|%p|%s"]
        tags = output_of(["ctags-universal", *options, source.name])
    for tag in tags.splitlines():
        name, line, scope_kind, scope = tag.rsplit("|", 3)
        if scope_kind == "enum":
            scope = scope.rpartition("::")[0]
        elif scope_kind not in ("", "namespace"):
            continue
        scope = "::".join(part for part in scope.split("::") if not TRANSPARENT_NAMESPACE.fullmatch(part))
        if scope in PUBLIC_NAMESPACES and name.isidentifier():
            yield f"{scope}::{name}" if scope else name, int(line) - 1


def public_names(lines: list[str], header_for: Callable[[str, str], str | None], with_macros: bool) -> Names:
    """`header_for` is given a file and the marked header that led to it, and says for which header its names count."""
    names: Names = {}
    code: list[str] = []
    header_of_line: list[str] = []
    header_of_name: dict[str, str] = {}
    included, header = "", None
    for line in lines:
        if line.startswith(HEADER_MARK):
            included = line.removeprefix(HEADER_MARK).strip()
            names[included] = set()
        elif marker := LINE_MARKER.match(line):
            header = header_for(marker[1], included)
        elif header is not None and with_macros and (macro := MACRO.match(line)):
            if macro[1] == "undef":
                header_of_name.pop(macro[2], None)
            elif not INCLUDE_GUARD.fullmatch(line):
                header_of_name.setdefault(macro[2], header)
        elif header is not None and line and not line.startswith("#"):
            code.append(line)
            header_of_line.append(header)
    for name, index in declarations(code):
        header_of_name.setdefault(name, header_of_line[index])
    for name, header in header_of_name.items():
        names.setdefault(header, set()).add(name)
    return names


def names_by_include(compiler: list[str], headers: list[str], own_files: re.Pattern[str]) -> Names:
    """The names and macros that each installed header adds to those before it, also through the files it includes.

    What the compiler includes unasked counts for the first header.
    """

    def header_for(file: str, included: str) -> str | None:
        return included or headers[0] if own_files.search(file) else None

    return public_names(preprocess(compiler, headers), header_for, with_macros=True)


def names_by_file(compiler: list[str], headers: list[str]) -> Names:
    """The names that each installed header of a library declares itself. Its macros serve its own code."""

    @cache
    def header_of(file: str) -> str | None:
        file = os.path.normpath(file).replace("/hipcub/backend/rocprim/", "/hipcub/")
        return next((header for header in headers if file.endswith("/" + header)), None)

    return public_names(preprocess(compiler, headers), lambda file, _: header_of(file), with_macros=False)


def undeclared(compiler: list[str], names: Names, late: set[str]) -> Names:
    """Those of each header's names that are neither declared nor a macro once `compiler` has included that header.

    The names of the `late` headers are looked for only when all have been included.
    """
    lines: list[str] = []
    probes: dict[int, tuple[str, str]] = {}

    def probe(header: str) -> None:
        for name in sorted(names[header]):
            lines.extend([f"#ifndef {name.rpartition('::')[2]}", f"namespace probe {{ using ::{name}; }}", "#endif"])
            probes[len(lines) - 1] = header, name

    for header in names:
        lines.append(f"#include <{header}>")
        if header not in late:
            probe(header)
    for header in sorted(late):
        probe(header)
    with tempfile.NamedTemporaryFile("w", suffix=".cu") as source:
        source.write("\n".join(lines) + "\n")
        source.flush()
        result = run([*compiler, source.name])
    missing: Names = {header: set() for header in names}
    for error in re.finditer(r"^(.*?)[:(](\d+)[:\d)]* (?:fatal |catastrophic )?error\b.*", result.stderr, re.MULTILINE):
        if error[1] != source.name or int(error[2]) not in probes:
            raise ToolFailed(f"our headers do not compile: {error[0]}")
        header, name = probes[int(error[2])]
        missing[header].add(name)
    if result.returncode != 0 and not any(missing.values()):
        raise ToolFailed(f"{' '.join(compiler)} failed:\n{result.stderr}")
    return missing
