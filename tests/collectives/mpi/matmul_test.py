"""matmul on several ranks against NumPy. Usage: matmul_test.py MPIEXEC MATMUL"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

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
