"""Reads the list of the vendors' names that we do not provide, and holds what is missing against it."""

import re
from dataclasses import dataclass
from fnmatch import translate
from pathlib import Path

import tomllib

VERSION = 1
KEYS = {"reason", "headers", "names", "only_in"}


@dataclass(frozen=True)
class Survey:
    """The names of one vendor's header, and those of them that are missing on one of our platforms."""

    header: str
    platform: str
    names: set[str]
    missing: set[str]


@dataclass(frozen=True)
class Exemption:
    """Names that are missing for one reason. Headers and names may have the wildcards of a shell."""

    headers: list[str]
    names: list[str]

    def applies_to(self, survey: Survey) -> bool:
        return any(matching(pattern, {survey.header}) for pattern in self.headers)


def matching(pattern: str, names: set[str]) -> set[str]:
    if pattern in names:
        return {pattern}
    return set(filter(re.compile(translate(pattern)).match, names))


def read_exemptions(path: Path, release: str) -> list[Exemption]:
    """Those that hold with a release such as "cuda-12". Raises ValueError if the file is malformed."""
    content = tomllib.loads(path.read_text())
    if content.get("version") != VERSION:
        raise ValueError(f"its version must be {VERSION}")
    exemptions = []
    for number, group in enumerate(content.get("missing", []), 1):
        if not group.get("reason") or not group.get("headers") or not group.keys() <= KEYS:
            raise ValueError(f"group {number} needs a reason and headers, and may have only {', '.join(sorted(KEYS))}")
        names = f"{group.get('names', '')} {group.get('only_in', {}).get(release, '')}"
        exemptions.append(Exemption(group["headers"], names.split()))
    return exemptions


def unlisted_headers(path: Path, missing: set[str]) -> list[str]:
    """A line for each of those headers of a vendor's for which the list gives no reason."""
    groups = tomllib.loads(path.read_text()).get("missing_headers", [])
    listed = set().union(*(matching(pattern, missing) for group in groups for pattern in group["names"].split()))
    return [f"{header} is neither provided, nor listed" for header in sorted(missing - listed)]


def complaints(surveys: list[Survey], exemptions: list[Exemption]) -> list[str]:
    """A line for each missing name that no exemption covers, and for each entry that is stale or too wide."""
    unexplained = [set(survey.missing) for survey in surveys]
    wrong_entries = []
    for exemption in exemptions:
        concerned = [index for index, survey in enumerate(surveys) if exemption.applies_to(survey)]
        missing = set().union(*(surveys[index].missing for index in concerned))
        provided = set().union(*(surveys[index].names for index in concerned)) - missing
        for pattern in exemption.names:
            covered = matching(pattern, missing)
            for index in concerned:
                unexplained[index] -= covered
            entry = f"{pattern} is listed for {' and '.join(exemption.headers)}"
            # Nothing is known about a header that is not installed.
            if concerned and not covered:
                wrong_entries.append(f"{entry}, but no such name is missing")
            elif hidden := matching(pattern, provided):
                wrong_entries.append(f"{entry}, and also matches {min(hidden)}, which is provided")

    platforms: dict[tuple[str, str], list[str]] = {}
    for survey, names in zip(surveys, unexplained):
        for name in names:
            platforms.setdefault((survey.header, name), []).append(survey.platform)
    return [
        f"{header}: {name} is neither provided on {' and '.join(where)}, nor listed"
        for (header, name), where in sorted(platforms.items())
    ] + wrong_entries
