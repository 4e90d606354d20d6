"""The matmul program against NumPy, on files that NumPy wrote. Takes the program's path."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

MATMUL = Path(sys.argv.pop(1))
MEASURES_MEMORY = os.environ.get("POLYGPU_TEST_MEASURES_MEMORY") == "1"


class AgreesWithNumpy(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.random = np.random.default_rng(1)

    def matrix(self, rows, columns, dtype="f4"):
        values = self.random.uniform(-9, 9, (rows, columns))
        return (abs(values) if np.dtype(dtype).kind == "u" else values).astype(dtype)

    def run_matmul(self, *options):
        files = ["--a", "a.npy", "--b", "b.npy", "--out", "c.npy"]
        command = [MATMUL.resolve(), *files, *options]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def check(self, a, b, dtype, *options, version=None):
        for name, array in (("a.npy", a), ("b.npy", b)):
            with (self.folder / name).open("wb") as file:
                np.lib.format.write_array(file, array, version=version)
        result = self.run_matmul(*options)
        self.assertEqual(result.returncode, 0, result.stderr)
        c = np.load(self.folder / "c.npy")
        a, b = a.astype("f8"), b.astype("f8")
        self.assertEqual((c.dtype, c.shape), (np.dtype(dtype), (len(a), b.shape[1])))
        self.assertTrue(np.all(abs(c - a @ b) <= 16 * np.finfo(dtype).eps * (abs(a) @ abs(b))))

    def test_shapes(self):
        for m, n, k in [(1, 1, 1), (3, 1001, 7), (1237, 911, 1531), (0, 4, 3), (4, 0, 3), (4, 3, 0)]:
            with self.subTest(shape=(m, n, k)):
                self.check(self.matrix(m, k), self.matrix(k, n), "f4")

    def test_versions_orders_and_byte_orders(self):
        a, b = self.matrix(37, 53), self.matrix(53, 29)
        self.check(np.asfortranarray(a), b.astype(">f4"), "f4", version=(2, 0))
        self.check(a.astype(">f8"), np.asfortranarray(b, "f8"), "f8", version=(3, 0))

    def test_types(self):
        cases = [("f2", ">f2", "f4"), ("f2", "f4", "f4"), ("f4", "f8", "f8"), ("i1", ">i8", "f8"), ("u2", "?", "f8")]
        for left, right, product in cases:
            with self.subTest(types=(left, right)):
                self.check(self.matrix(19, 23, left), self.matrix(23, 17, right), product)

    def test_options(self):
        a, b = np.asfortranarray(self.matrix(201, 1100)), self.matrix(1100, 131)
        self.check(a, b, "f4", "--kernel", "portable", "--distribution", "cyclic")
        self.check(a, b, "f4", "--memory-limit", "256KiB")
        self.check(a, b, "f4", "--precision", "split")
        self.check(a.astype("f2"), b.astype("f2"), "f4", "--precision", "fp16")

    def test_blocks(self):
        for order in "CF":
            a, b = np.asarray(self.matrix(201, 310), order=order), np.asarray(self.matrix(310, 131), order=order)
            self.check(a, b, "f4", "--host-memory-limit", "40KiB")
            self.check(a.astype("f2"), b.astype("f2"), "f4", "--host-memory-limit", "16KiB", "--precision", "fp16")

    def test_files_larger_than_the_limit(self):
        """Each file is four times the limit. On the simulator, the device's memory is the process's too."""
        side, limit = (4096, 16 << 20) if MEASURES_MEMORY else (512, 256 << 10)
        options = ["--host-memory-limit", str(limit), "--memory-limit", str(limit // 4), "--gpu-devices", "0", "--json"]
        peaks = []
        for size in (side // 2, side):
            a, b = (self.random.integers(-3, 4, (size, size), "i1").astype("f4") for _ in range(2))
            np.save(self.folder / "a.npy", a)
            np.save(self.folder / "b.npy", b)
            report = json.loads(self.run_matmul(*options).stdout)
            peaks.append(report["peak_resident_bytes"])
        probe = self.random.integers(1, 9, side).astype("f8")
        np.testing.assert_array_equal(np.load(self.folder / "c.npy") @ probe, a @ (b @ probe))
        self.assertLessEqual(report["block_bytes"], limit)
        if MEASURES_MEMORY:
            # Both products are past the limit. The files grow by nine times the limit from one to the other.
            self.assertLess(peaks[1] - peaks[0], limit, peaks)
            self.assertLess(peaks[1], (self.folder / "a.npy").stat().st_size)

    def run_on(self, a, b, precision):
        np.save(self.folder / "a.npy", a)
        np.save(self.folder / "b.npy", b)
        (self.folder / "c.npy").unlink(missing_ok=True)
        return self.run_matmul("--precision", precision, "--json")

    def test_numbers_out_of_range(self):
        def ones_but(value, dtype="f4"):
            """With one element, too few for a sample to find, set to `value`."""
            matrix = np.ones((90, 90), dtype)
            matrix[70, 70] = value
            return matrix

        ones = ones_but(1)
        cases = [
            ("fp16", ones_but(-65520), ones, "in A is 65520, but float16 ends at 65504"),
            ("fp16", ones_but(np.nan), np.asfortranarray(ones_but(1e6)), "in B is 1e+06, but float16 ends"),
            ("bf16", ones_but(3.4e38), ones, "bfloat16 ends"),
            ("fp16", ones * 1e-9, ones, "would round to 0 in float16"),
            ("bf16", ones, ones * np.float32(1e-42), "would round to 0 in bfloat16"),
            ("plain", ones_but(1e200, "f8"), ones_but(1e200, "f8"), "overflows float64"),
            ("plain", ones.astype("f8") * 1e-200, ones.astype("f8") * 1e-200, "underflows float64"),
        ]
        for precision in ("plain", "split", "bf16"):
            cases.append((precision, ones_but(1e30), ones_but(1e30), "overflows float32"))
            cases.append((precision, ones * 1e-30, ones * 1e-30, "underflows float32"))
        for precision, a, b, cause in cases:
            with self.subTest(precision=precision, cause=cause):
                result = self.run_on(a, b, precision)
                self.assertEqual(result.returncode, 1)
                self.assertIn(cause, result.stderr)
                self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["a.npy", "b.npy"])

    def test_nan_infinity_and_the_ends_of_the_range(self):
        a, b = np.ones((7, 5), "f4"), np.ones((5, 6), "f4", order="F")
        a[0, 1], a[2, 3], a[4, 4], a[5, 0], b[3, 2], b[1, 5] = np.nan, np.inf, 65504, 1e-30, 0, -np.inf
        for precision in ("plain", "split", "fp16", "bf16"):
            for left in (a, np.zeros_like(a)):
                with self.subTest(precision=precision, zeros=left is not a), np.errstate(invalid="ignore"):
                    result = self.run_on(left, b, precision)
                    self.assertEqual(result.returncode, 0, result.stderr)
                    np.testing.assert_allclose(np.load(self.folder / "c.npy"), left @ b, rtol=1e-3)
                    self.assertLess(json.loads(result.stdout)["sampled_error"], 1e-6)

    def test_error_of_rounding(self):
        a = np.array([[1, 1], [1e-9, 1e-9]], "f4")  # float16 loses the second row
        report = json.loads(self.run_on(a, np.ones((2, 2), "f4"), "fp16").stdout)
        self.assertEqual(report["sampled_error"], 0)
        self.assertAlmostEqual(report["sampled_error_with_rounding"], 1)

    def test_refusals(self):
        np.save(self.folder / "b.npy", self.matrix(3, 3))
        cases = {
            "3-dimensional": np.zeros((3, 3, 3)),
            "complex": np.zeros((3, 3), "c8"),
            "named fields": np.zeros((3, 3), [("x", "f4")]),
            "Python objects": np.zeros((3, 3), object),
            "shapes do not match": np.zeros((3, 4)),
        }
        for cause, array in cases.items():
            with self.subTest(cause=cause):
                np.save(self.folder / "a.npy", array)
                result = self.run_matmul()
                self.assertEqual(result.returncode, 1)
                self.assertIn(cause, result.stderr)
                self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["a.npy", "b.npy"])


if __name__ == "__main__":
    if subprocess.run([MATMUL.with_name("gpu-info")], capture_output=True, check=False).returncode != 0:
        print("skipped: numpy_test.py: it needs a device")
        sys.exit(77)
    unittest.main()
