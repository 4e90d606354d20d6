"""Fails on a public name of a vendor's header that our header of that name lacks, unless it is listed with a reason.

It also fails on an entry of that list which is stale, or which would hide the loss of a name that we provide. Each
dialect is tried on the simulator, and on the other vendor's platform.
"""

import argparse
import re
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from exemptions import Survey, complaints, read_exemptions, unlisted_headers
from listing import Names, ToolFailed, names_by_file, names_by_include, output_of, undeclared

ROOT = Path(__file__).resolve().parents[2]
# These only pass an include on to the other vendor's library. On the simulator, that is NVIDIA's own or none.
PASSED_ON = re.compile(r"(cub|hipcub|thrust|rccl)/|nccl\.h")
# On a GPU, these include the other vendor's header of their library, which may not be installed either.
MAPPED = re.compile(r"(cu|hip)(fft|rand)")
# We have only a small part of these, or the vendors' are mostly their own workings. Their pages in docs/libraries
# list what we have.
NOT_SURVEYED = re.compile(r"sparse|nvml|nvToolsExt|nvtx3|rand_")
# The vendors' own among the files that their headers include. CUDA's also bring libcu++ and the types of fewer
# than 8 bits, which are headers of their own.
CUDA_FILES = re.compile(r"/targets/[^/]+/include/(?!cccl/|cuda/|nv/|cuda_fp[46])")
HIP_FILES = re.compile(r"/include/hip(blas[^/]*|fft|rand)?/|/roctx\.h|/__clang_hip_")


@dataclass(frozen=True)
class Dialect:
    name: str
    preprocessor: list[str]  # The vendor's compiler, with options that keep the definitions of macros.
    runtime_header: str
    own_files: re.Pattern[str]


@dataclass(frozen=True)
class Platform:
    name: str
    compiler: list[str]  # With options that report every error, and make nothing.
    folders: list[str]  # Those of our headers that it sees.


def our_headers(dialect: Dialect, trees: list[Path]) -> list[str]:
    """Each comes after those that it includes, so that a name counts for the one that declares it."""
    places = [(tree / dialect.name, "**/*.*") for tree in trees]
    if dialect.name == "cuda":
        places += [(tree / "rocm", pattern) for tree in trees for pattern in ("cub/**/*.cuh", "thrust/system/cuda/*")]
    headers = {str(path.relative_to(folder)) for folder, pattern in places for path in folder.glob(pattern)}
    narrow = [header for kind in ("fp16", "bf16", "fp8") for header in headers if kind in header]
    headers = {header for header in headers if not NOT_SURVEYED.search(header)}
    first = [dialect.runtime_header, *narrow]
    return first + sorted(header for header in headers - set(first) if not header.startswith("polygpu/"))


def vendors_names(dialect: Dialect, trees: list[Path]) -> Names:
    headers = our_headers(dialect, trees)
    passed_on = [header for header in headers if PASSED_ON.match(header)]
    names = names_by_include(dialect.preprocessor, [h for h in headers if h not in passed_on], dialect.own_files)
    if not names.get(dialect.runtime_header):
        raise ToolFailed(f"found no names in {dialect.runtime_header} with {shlex.join(dialect.preprocessor)}")
    names |= names_by_file(dialect.preprocessor, passed_on)
    if absent := [header for header in headers if header not in names]:
        print(f"skipped, since {dialect.name} is installed without them: {' '.join(absent)}")
    return names


def with_counterparts(names: Names, other_vendors: Names) -> Names:
    """Leaves out each header that is passed on to one which is not installed."""

    def common_name(header: str) -> str:
        return re.sub(r"hip|cuda|\.\w+$", "", header).replace("rccl/rccl", "nccl")

    installed = {common_name(header) for header in other_vendors}
    return {h: names[h] for h in names if not PASSED_ON.match(h) or common_name(h) in installed}


def with_libraries(names: Names, other_vendors: Names) -> Names:
    """Leaves out the headers of each library that the other vendor's toolkit is installed without."""
    installed = {library[2] for header in other_vendors if (library := MAPPED.match(header))}
    return {h: names[h] for h in names if not (library := MAPPED.match(h)) or library[2] in installed}


def survey(platform: Platform, names: Names, trees: list[Path]) -> list[Survey]:
    includes = [ROOT / "include", ROOT / "backends/common/include", ROOT / "backends" / platform.name / "include"]
    includes += sorted(ROOT.glob("src/compat/*/include"))
    includes += [tree / folder for folder in platform.folders for tree in trees]
    options = ["-std=c++20", "-w", "-DPOLYGPU_DEVICE_SOURCE", "-DPOLYGPU_PORT_HAS_COLLECTIVES"]
    # The two libraries spread their names over their headers in different ways.
    late = {header for header in names if PASSED_ON.match(header)}
    missing = undeclared([*platform.compiler, *options, *(f"-I{folder}" for folder in includes)], names, late)
    return [Survey(header, platform.name, names[header], missing[header]) for header in names]


def survey_all(nvcc: list[str], hipcc: list[str], trees: list[Path]) -> list[Survey]:
    nvcc = [*nvcc, "-arch=sm_90"]
    hipcc = [*hipcc, "-xhip", "--cuda-device-only", "--offload-arch=gfx942"]
    cuda = Dialect("cuda", [*nvcc, "-E", "-Xcompiler=-dD"], "cuda_runtime.h", CUDA_FILES)
    hip = Dialect("hip", [*hipcc, "-E", "-dD"], "hip/hip_runtime.h", HIP_FILES)

    gcc = ["g++", "-xc++", "-fsyntax-only", "-fno-diagnostics-show-caret", "-DPOLYGPU_PORT_ON_SIM"]
    clang = [*hipcc, "-fsyntax-only", "-ferror-limit=0", "-fno-spell-checking", "-DPOLYGPU_PORT_ON_HIP"]
    front_end = [*nvcc, "--ptx", "-o", "/dev/null", "--expt-relaxed-constexpr", "-Xcudafe=--error_limit=100000"]
    on_sim = Platform("sim", gcc, ["cuda", "hip"])

    with ThreadPoolExecutor() as pool:
        of_cuda, of_hip = pool.map(lambda dialect: vendors_names(dialect, trees), (cuda, hip))
        jobs = [
            (Platform("hip", clang, ["rocm", "cuda"]), with_libraries(with_counterparts(of_cuda, of_hip), of_hip)),
            (Platform("cuda", front_end, ["hip"]), with_libraries(with_counterparts(of_hip, of_cuda), of_cuda)),
            (on_sim, with_counterparts(of_cuda, {})),
            (on_sim, with_counterparts(of_hip, {})),
        ]
        return [one for some in pool.map(lambda job: survey(job[0], job[1], trees), jobs) for one in some]


def cuda_headers_not_in(nvcc: list[str], trees: list[Path]) -> set[str]:
    """Of those that lie beside the toolkit's cuda_runtime.h."""
    included = output_of([*nvcc, "-M", "-x", "cu", "/dev/null"]).split()
    folder = next(Path(path).parent for path in included if path.endswith("/cuda_runtime.h"))
    ours = {path.name for tree in trees for path in (tree / "cuda").glob("*.h*")}
    return {path.name for path in folder.glob("*.h*")} - ours


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nvcc", type=shlex.split, default=["nvcc"], help="the command that runs nvcc")
    parser.add_argument("--hipcc", type=shlex.split, default=["hipcc"], help="the command that runs ROCm 7's hipcc")
    parser.add_argument("--forwarders", type=Path, default=ROOT / "build/sim/forwarders", help="where CMake wrote them")
    parser.add_argument("--list", type=Path, default=ROOT / "src/compat/missing_names.toml")
    given = parser.parse_args()
    if not given.forwarders.is_dir():
        sys.exit(f"there is no {given.forwarders}: configure a build first")
    try:
        release = output_of([*given.nvcc, "--version"]).partition("release ")[2].partition(".")[0]
        exemptions = read_exemptions(given.list, f"cuda-{release}")
        trees = [ROOT / "src/compat/dialects", given.forwarders.resolve()]
        surveys = survey_all(given.nvcc, given.hipcc, trees)
        lacking_headers = unlisted_headers(given.list, cuda_headers_not_in(given.nvcc, trees))
    except ToolFailed as error:
        sys.exit(str(error))
    except (OSError, ValueError) as error:
        sys.exit(f"{given.list}: {error}")

    faults = complaints(surveys, exemptions) + lacking_headers
    names = {one.header: one.names for one in surveys}
    print(*faults, f"{sum(map(len, names.values()))} names in {len(names)} headers: {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
