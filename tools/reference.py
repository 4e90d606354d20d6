"""Prints the API reference: reference.py >docs/reference.md

Doxygen finds the public names and their comments. Each declaration is then copied from its header, because
Doxygen's own account of it lacks attributes and some specifiers.
"""

import re
import subprocess
import tempfile
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, parse

ROOT = Path(__file__).resolve().parent.parent
WIDTH = 110
SETTINGS = """
INPUT = include/polygpu
RECURSIVE = YES
EXCLUDE_SYMBOLS = detail
EXTRACT_ALL = YES
MARKDOWN_SUPPORT = NO
AUTOLINK_SUPPORT = NO
MACRO_EXPANSION = YES
PREDEFINED = POLYGPU_DEVICE=POLYGPU_DEVICE
GENERATE_HTML = NO
GENERATE_LATEX = NO
GENERATE_XML = YES
QUIET = YES
WARNINGS = NO
WARN_IF_DOC_ERROR = NO
"""
INTRODUCTION = """# API reference

This page lists every public declaration as it stands in its header, without its body. `tools/reference.py` makes it.
C++ names are in the namespace `polygpu`. To learn the library, begin with [Getting started](getting-started.md).

Pass a `Stream` where a function takes a `StreamAt`, and leave out a last `SourceLocation` argument. Both only record
the line of your call, for error messages. Names in `detail` are not public, but some constrain templates: `Located`
stands for a buffer or a span, `OnDevice` for one in device memory, `OnDevices` for one or a range of those,
`Contiguous` for a buffer, a span or a host range, and `Distributed` for a `DistributedArray` or an `NdArray`."""


class Place(NamedTuple):
    header: str
    line: int


def text_of(node: Element | None) -> str:
    return " ".join("".join(node.itertext()).split()) if node is not None else ""


def place_of(node: Element) -> Place:
    location = node.find("location")
    assert location is not None
    return Place(location.get("file", "").removeprefix("include/"), int(location.get("line", "0")))


def comment(node: Element) -> list[str]:
    words = " ".join(text_of(node.find(name)) for name in ("briefdescription", "detaileddescription")).strip()
    return textwrap.wrap(words, WIDTH, initial_indent="// ", subsequent_indent="// ")


@cache
def code_of(header: str) -> list[str]:
    """The header's lines, stripped of comments and indentation."""
    text = (ROOT / "include" / header).read_text()
    text = re.sub(r'("[^"\n]*")|//[^\n]*|/\*.*?\*/', lambda m: m[1] or "\n" * m[0].count("\n"), text, flags=re.DOTALL)
    return [line.strip() for line in text.split("\n")]


def line_at(place: Place) -> str:
    return code_of(place.header)[place.line - 1]


def first_line(place: Place) -> int:
    """The index of the line where a declaration begins, which for a template is before the line of its name."""
    lines, index = code_of(place.header), place.line - 1
    while index > 0:
        before = lines[index - 1]
        ends_other_code = not before or before.startswith("#") or before.endswith((";", "{", "}", ":"))
        if ends_other_code and not before.startswith("requires"):
            break
        index -= 1
    return index


def source_of(node: Element) -> list[str]:
    """A declaration without its end: its template head and constraint, if any, and then the rest."""
    place = place_of(node)
    lines, index = code_of(place.header), first_line(place)
    head: list[str] = []
    while lines[index].startswith(("template", "requires")):
        head.append(lines[index])
        index += 1
        while head[-1].endswith((",", "&&", "||")):
            head[-1] += " " + lines[index]
            index += 1

    text = " ".join(lines[index:])
    # A variable's braces are its value. Other braces open a body, and a lone colon a constructor's initializers.
    ends = {"variable": (";",), "typedef": (";",), "function": (";", "{", " : ")}.get(node.get("kind", ""), (";", "{"))
    depth = 0
    for offset, character in enumerate(text):
        if depth == 0 and text.startswith(ends, offset):
            return [*head, " ".join(text[:offset].split()).replace("( ", "(")]
        depth += (character in "({") - (character in ")}")
    raise ValueError(f"the declaration at {place.header}:{place.line} has no end")


def wrapped(code: str) -> list[str]:
    """Broken between parameters, or between the terms of a constraint."""
    first, *pieces = re.split(r"(?<=,) |(?<= &&) ", code)
    lines = [first]
    for piece in pieces:
        if len(lines[-1]) + len(piece) < WIDTH:
            lines[-1] += " " + piece
        else:
            lines.append("    " + piece)
    return lines


def declared(node: Element, scope: str, end: str) -> list[str]:
    """The comment and the declaration, with its name qualified by `scope`."""
    *head, rest = source_of(node)
    name = text_of(node.find("name")) or text_of(node.find("compoundname")).rpartition("::")[2]
    rest = re.sub(rf"\b{re.escape(name)}\b", scope + name, rest, count=1) if scope else rest
    return comment(node) + [line for part in (*head, rest + end) for line in wrapped(part)]


def indented(lines: list[str]) -> list[str]:
    return ["  " + line for line in lines]


def enumerator(value: Element) -> list[str]:
    return [*comment(value), f"{text_of(value.find('name'))} {text_of(value.find('initializer'))}".strip() + ","]


def member_lines(member: Element, scope: str = "") -> list[str]:
    if member.get("kind") == "define":
        return [*comment(member), line_at(place_of(member))]
    if member.get("kind") == "enum":
        values = [line for value in member.findall("enumvalue") for line in enumerator(value)]
        return [*declared(member, scope, " {"), *indented(values), "};"]
    return declared(member, scope, ";")


def public_members(compound: Element) -> Iterator[Element]:
    """In the header's order, and once for a line that declares several."""
    seen = set()
    for member in sorted(compound.iter("memberdef"), key=place_of):
        is_friend_class = member.get("kind") == "friend" and "(" not in text_of(member.find("argsstring"))
        place = place_of(member)
        ends_c_struct = line_at(place).startswith("}")
        if member.get("prot") == "public" and not (is_friend_class or ends_c_struct or place in seen):
            seen.add(place)
            yield member


def entries(compound: Element) -> Iterator[tuple[Place, list[str]]]:
    kind, name = compound.get("kind"), text_of(compound.find("compoundname"))
    if kind in ("class", "struct") and compound.get("prot") == "public":
        outer = name.removeprefix("polygpu::").rpartition("::")[0]
        body = [line for member in public_members(compound) for line in member_lines(member)]
        end = f"}} {name};" if line_at(place_of(compound)).startswith("typedef") else "};"
        yield place_of(compound), [*declared(compound, outer and outer + "::", " {"), *indented(body), end]
    elif kind in ("namespace", "file"):
        scope = name.removeprefix("polygpu::") + "::" if name.startswith("polygpu::") else ""
        for member in public_members(compound):
            if "/detail/" not in place_of(member).header:
                yield place_of(member), member_lines(member, scope)


def main() -> None:
    headers: dict[str, list[tuple[int, list[str]]]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        settings = f"{SETTINGS}OUTPUT_DIRECTORY = {folder}"
        subprocess.run(["doxygen", "-"], input=settings.encode(), cwd=ROOT, check=True)
        for page in sorted(Path(folder, "xml").glob("*.xml")):
            for compound in parse(page).iter("compounddef"):
                for (header, line), lines in entries(compound):
                    headers[header].append((line, lines))
    print(INTRODUCTION)
    for header, found in sorted(headers.items()):
        print(f"\n## [{header}](../include/{header})\n\n```cpp")
        print("\n".join(line for _, lines in sorted(found) for line in lines) + "\n```")


if __name__ == "__main__":
    main()
