"""matmul on several ranks against NumPy. Usage: matmul_test.py MPIEXEC MATMUL"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

mpiexec, matmul = sys.argv[1:]
random = np.random.default_rng(1)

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
        files = ["--a", "a.npy", "--b", "b.npy", "--out", "c.npy"]
        command = [mpiexec, "-n", "3", matmul, *files, "--distribution", distribution]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        np.testing.assert_allclose(np.load(Path(folder, "c.npy")), a.astype(float) @ b.astype(float), atol=2e-3)
