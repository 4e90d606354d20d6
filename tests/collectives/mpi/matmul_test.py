"""matmul on several ranks against NumPy. Usage: matmul_test.py MPIEXEC MATMUL"""

import importlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

source = Path(__file__).parents[3]
sys.path.append(str(source / "tools"))
sys.dont_write_bytecode = True
grid_cost = importlib.import_module("grid_cost")

mpiexec, matmul = sys.argv[1:]
random = np.random.default_rng(1)
files = ["--a", "a.npy", "--b", "b.npy", "--out", "c.npy"]

for rows, depth, columns, order, dtype, distribution in [
    (37, 29, 41, "C", "<f4", "block"),
    (37, 29, 41, "F", ">f8", "block-cyclic:5"),
    (2, 1, 2, "F", "<i2", "cyclic"),
]:
    arrange = np.asfortranarray if order == "F" else np.ascontiguousarray
    a = arrange(10 * random.standard_normal((rows, depth)), dtype)
    b = arrange(10 * random.standard_normal((depth, columns)), dtype)
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "a.npy"), a)
        np.save(Path(folder, "b.npy"), b)
        command = [mpiexec, "-n", "3", matmul, *files, "--distribution", distribution]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        np.testing.assert_allclose(np.load(Path(folder, "c.npy")), a.astype(float) @ b.astype(float), atol=2e-3)

# Only the last rank has the last row of A, but all must reach the same verdict.
for others, last_row, precision, cause in [
    (1, 1e6, "fp16", "float16 ends at 65504"),
    (1, 1e38, "plain", "overflows float32"),
    (0, 1e-9, "fp16", "would round to 0"),
    (1, 1e-9, "fp16", None),
]:
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "a.npy"), np.array([[others] * 4, [last_row] * 4], "f4"))
        np.save(Path(folder, "b.npy"), np.ones((4, 3), "f4"))
        command = [mpiexec, "-n", "2", matmul, *files, "--precision", precision, "--json"]
        result = subprocess.run(command, cwd=folder, check=False, capture_output=True, text=True)
        assert result.returncode == (1 if cause else 0), result
        assert Path(folder, "c.npy").exists() == (cause is None)
        if cause:
            assert cause in result.stderr, result
        else:
            assert json.loads(result.stdout)["sampled_error_with_rounding"] > 0.99, result


def multiply_on(ranks, folder, *options):
    command = [mpiexec, "-n", str(ranks), matmul, *files, "--json", *options]
    return json.loads(subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout)


def save_whole_numbers(folder, side, order="C"):
    """Returns a vector and its product with A B, which is exact."""
    a, b = (np.asarray(random.integers(-3, 4, (side, side), "i1"), "f4", order) for _ in range(2))
    np.save(Path(folder, "a.npy"), a)
    np.save(Path(folder, "b.npy"), b)
    probe = random.integers(1, 9, side).astype(float)
    return probe, a @ (b @ probe)


# The model's bytes are those of a run. And a rank's memory grows by little more than its share of the three files,
# although on the simulator that includes its device's. Sanitizers and the checker add their own.
measures_memory = os.environ.get("POLYGPU_TEST_MEASURES_MEMORY") == "1"
side = 6144 if measures_memory else 768
mpi_staging_bytes = 6 * (8 << 20)  # A chunk for each message to or from three other ranks.
for ranks, order in [(4, "C"), (6, "F")]:
    with tempfile.TemporaryDirectory() as folder:
        save_whole_numbers(folder, 48)
        idle_bytes = multiply_on(ranks, folder)["peak_resident_bytes"]
        probe, expected = save_whole_numbers(folder, side, order)
        report = multiply_on(ranks, folder)
        np.testing.assert_array_equal(np.load(Path(folder, "c.npy")) @ probe, expected)
        model = grid_cost.Product(side, ranks)
        assert tuple(report["grid"]) == model.grid, report
        for field, modelled in [("uploaded_bytes", model.read_bytes), ("bytes_from_peers", model.received_bytes)]:
            assert sum(device[field] for device in report["devices"]) == modelled * ranks, report
            assert all(abs(device[field] / modelled - 1) < 0.02 for device in report["devices"]), report
        # The pool rounds each allocation up.
        assert all(1 <= device["memory_bytes"] / model.device_bytes < 1.5 for device in report["devices"]), report
        share = 3 * side * side * 4 / ranks
        grown = report["peak_resident_bytes"] - idle_bytes
        print(f"on {ranks} ranks, the largest grew by {grown / share:.2f} of its share")
        assert not measures_memory or grown < share + mpi_staging_bytes, report

        # With little room, each rank goes through its block in passes.
        probe, expected = save_whole_numbers(folder, 301, order)
        report = multiply_on(ranks, folder, "--memory-limit", "64KiB", "--host-memory-limit", "16KiB")
        np.testing.assert_array_equal(np.load(Path(folder, "c.npy")) @ probe, expected)
        assert report["block_bytes"] <= 16384 and all(device["memory_bytes"] <= 65536 for device in report["devices"])

manual = source / "docs/large-products.md"
assert grid_cost.table() in manual.read_text(), f"{manual} lacks what tools/grid_cost.py prints"
