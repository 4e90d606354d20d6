"""Reads the AMD code of the kernels for matrix cores, since no AMD GPU runs it.

Usage: matrix_code_test.py CLANG PROGRAM_WITH_MMA_H LIBRARY_OBJECTS

Where an architecture has matrix instructions for a kernel's type, the kernel must use them, and keep all in registers.
The objects are a list with semicolons.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

clang, ported, library = sys.argv[1:]
folder = Path(clang).resolve().parent


def run(tool, *arguments):
    return subprocess.run([folder / tool, *arguments], check=True, capture_output=True, text=True).stdout


def code_objects(path):
    """Yields each architecture with its disassembly and its notes."""
    with tempfile.TemporaryDirectory() as scratch:
        bundle, code = f"{scratch}/bundle", f"{scratch}/code"
        run("llvm-objcopy", f"--dump-section=.hip_fatbin={bundle}", path, f"{scratch}/copy")
        unbundle = ["clang-offload-bundler", "--type=o", f"--input={bundle}"]
        for target in run(*unbundle, "--list").split():
            if found := re.search(r"gfx\w+", target):
                run(*unbundle, "--unbundle", f"--targets={target}", f"--output={code}")
                yield found[0], run("llvm-objdump", "-d", code), run("llvm-readelf", "--notes", code)


def instruction_for(architecture, numbers):
    if re.match("gfx9(0a|4|5)", architecture):
        return "v_mfma_f64_16x16x4" if numbers == "f64" else f"v_mfma_f32_16x16x16_?{numbers}"
    if re.match("gfx1(1|20)", architecture) and numbers != "f64":
        return f"v_wmma_f32_16x16x16_{numbers}"
    return None


def numbers_of(kernel):
    return "bf16" if "BFloat16" in kernel else "f64" if "PlainSumId" in kernel else "f16"


def fact_about(kernel, key, notes):
    """A kernel's keys are in alphabetical order, so these follow its name."""
    return int(re.findall(rf"\.name: +{kernel}\n.*?\.{key}: +(\d+)", notes, re.DOTALL)[0])


checked = 0
for path in library.split(";"):
    if not re.search(r"(matrix_core|split)_gemm", path):
        continue
    for architecture, assembly, notes in code_objects(path):
        kernels = re.findall(r"<(\w*multiply_on_matrix_cores\w*)>:\n(.*?)(?=\n\n|\Z)", assembly, re.DOTALL)
        assert len(kernels) == (1 if "split_gemm" in path else 15), (architecture, path, len(kernels))
        for kernel, body in kernels:
            if not (instruction := instruction_for(architecture, numbers_of(kernel))):
                continue
            assert re.search(instruction, body), f"{kernel} has no {instruction} on {architecture}"
            for key in ("vgpr_spill_count", "private_segment_fixed_size"):
                assert fact_about(kernel, key, notes) == 0, f"{kernel} has a {key} on {architecture}"
            checked += 1

for architecture, assembly, _ in code_objects(ported):
    if instruction := instruction_for(architecture, "f16"):
        assert re.search(instruction, assembly), f"mma.h has no {instruction} on {architecture}"

if checked == 0:
    print("skipped: backends/amd-matrix-code: it needs an architecture with matrix cores")
    sys.exit(77)
