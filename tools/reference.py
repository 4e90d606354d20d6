"""Prints the API reference, which Doxygen reads out of the public headers: reference.py >docs/reference.md"""

import re
import subprocess
import tempfile
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, parse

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


def text_of(node: Element | None) -> str:
    words = " ".join("".join(node.itertext()).split()) if node is not None else ""
    return re.sub(r" (?=[>&*])|(?<=<) ", "", words)


def spaced(code: str) -> str:
    return re.sub(r"(?<=[&*])(?=\w)", " ", code)


def place_of(node: Element) -> tuple[str, int]:
    location = node.find("location")
    assert location is not None
    return location.get("file", "").removeprefix("include/"), int(location.get("line", "0"))


def comment(node: Element) -> list[str]:
    parts = [node.find(name) for name in ("briefdescription", "detaileddescription")]
    words = " ".join("".join(part.itertext()) for part in parts if part is not None).split()
    return ["// " + line for line in textwrap.wrap(" ".join(words), 105)]


def declaration(member: Element, scope: str = "") -> list[str]:
    name, kind = scope + text_of(member.find("name")).lstrip("@0123456789"), member.get("kind")
    if kind == "enum":
        values = [line for value in member.findall("enumvalue") for line in enumerator(value)]
        return [f"enum {'class ' if member.get('strong') == 'yes' else ''}{name}".strip() + " {", *values, "};"]
    start = "static " if member.get("static") == "yes" else ""
    typed = text_of(member.find("type"))
    if kind == "typedef":
        return [spaced(f"using {name} = {typed}{text_of(member.find('argsstring'))};")]
    arguments = text_of(member.find("argsstring")).replace(", SourceLocation where=SourceLocation::current()", "")
    arguments = arguments.replace("SourceLocation where=SourceLocation::current()", "")
    default = text_of(member.find("initializer"))
    if kind == "define":
        return [f"#define {name} {default}".strip()]
    line = f"{start}{typed} {name}{arguments}{' ' + default if default.startswith('=') else ''};".strip()
    return textwrap.wrap(spaced(line), 110, subsequent_indent="    ")


def enumerator(value: Element) -> list[str]:
    number = text_of(value.find("initializer"))
    return ["  " + line for line in [*comment(value), f"{text_of(value.find('name'))} {number}".strip() + ","]]


def members(compound: Element) -> Iterator[Element]:
    for member in sorted(compound.iter("memberdef"), key=place_of):
        name, arguments = text_of(member.find("name")), text_of(member.find("argsstring"))
        is_routine = name.startswith("~") or name == "operator=" or arguments.endswith("=delete")
        if member.get("prot") == "public" and member.get("kind") != "friend" and not is_routine:
            yield member


def entries(compound: Element) -> Iterator[tuple[tuple[str, int], list[str]]]:
    kind, name = compound.get("kind"), text_of(compound.find("compoundname")).removeprefix("polygpu::")
    if kind in ("class", "struct") and compound.get("prot") == "public":
        body = ["  " + line for member in members(compound) for line in comment(member) + declaration(member)]
        yield place_of(compound), [*comment(compound), f"{kind} {name} {{", *body, "};"]
    elif kind == "namespace" or name == "polygpu.h":
        scope = "" if name.startswith("polygpu") else name + "::"
        for member in members(compound):
            yield place_of(member), comment(member) + declaration(member, scope)


def main() -> None:
    headers: dict[str, list[tuple[int, list[str]]]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        settings = f"{SETTINGS}OUTPUT_DIRECTORY = {folder}"
        subprocess.run(["doxygen", "-"], input=settings.encode(), cwd=Path(__file__).parent.parent, check=True)
        for page in sorted(Path(folder, "xml").glob("*.xml")):
            for compound in parse(page).iter("compounddef"):
                for (header, line), lines in entries(compound):
                    headers[header].append((line, lines))
    print("# API reference\n")
    print("Made from the headers by `tools/reference.py`. C++ names are in `polygpu`. Template heads,")
    print("assignments, destructors and the last parameter that notes the caller's line are left out.")
    for header, found in sorted(headers.items()):
        print(f"\n## [{header}](../include/{header})\n\n```cpp")
        print("\n".join(line for _, lines in sorted(found) for line in lines) + "\n```")


if __name__ == "__main__":
    main()
