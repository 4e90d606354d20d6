"""Plants faults in a small header of ours and in its list, and sees that the check of names finds each."""

import re
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools/names"))

from exemptions import Survey, complaints, read_exemptions, unlisted_headers
from listing import ToolFailed, names_by_include, undeclared

VENDORS = """
#define GPU_H_
#define GPU_PI 3.14
#define GPU_TEMPORARY 1
#undef GPU_TEMPORARY
#define DECLARE(name) __attribute__((const)) unsigned __v##name(unsigned a, unsigned b);
extern "C" { DECLARE(add4) DECLARE(sub4) }
#undef DECLARE
struct __attribute__((aligned(2))) __narrow { short member; };
enum gpuError { gpuSuccess };
namespace { inline float hidden_away(float local) { return local; } }
namespace details { int helper(); }
template <class T> T tex1D(int x);
template <class T> T tex2D(int x, int y);
"""
OURS = {
    "GPU_PI": "#define GPU_PI 3.14",
    "__vadd4": "unsigned __vadd4(unsigned, unsigned);",
    "__vsub4": "namespace port { unsigned __vsub4(unsigned, unsigned); } using namespace port;",
    "__narrow": "struct __narrow {};",
    "gpuError": "using gpuError = int;",
    "gpuSuccess": "constexpr int gpuSuccess = 0;",
    "hidden_away": "float hidden_away(float);",
}


def check(ours: dict[str, str], listed: str, reason: str = "No textures.") -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for owner, text in (("vendor", VENDORS), ("ours", "\n".join(ours.values()))):
            (folder / owner).mkdir()
            (folder / owner / "gpu.h").write_text(text + "\n")
        (folder / "list.toml").write_text(
            f'version = 1\n[[missing]]\nreason = "{reason}"\nheaders = ["gpu.h"]\n{listed}'
        )
        names = names_by_include(["g++", "-xc++", "-E", "-dD", f"-I{folder}/vendor"], ["gpu.h"], re.compile("/vendor/"))
        missing = undeclared(["g++", "-xc++", "-fsyntax-only", f"-I{folder}/ours"], names, set())
        survey = Survey("gpu.h", "sim", names["gpu.h"], missing["gpu.h"])
        return complaints([survey], read_exemptions(folder / "list.toml", "cuda-13"))


class NamesTest(unittest.TestCase):
    def test_complete_header_passes(self) -> None:
        self.assertEqual(check(OURS, 'names = "tex*"\nonly_in.cuda-12 = "gone"'), [])

    def test_header_must_be_listed(self) -> None:
        with tempfile.NamedTemporaryFile("w") as listed:
            listed.write('[[missing_headers]]\nnames = "gpu_gl*"')
            listed.flush()
            faults = unlisted_headers(Path(listed.name), {"gpu_gl.h", "gpu_new.h"})
        self.assertEqual(faults, ["gpu_new.h is neither provided, nor listed"])

    def test_each_kind_of_missing_name_fails(self) -> None:
        for lost in OURS:
            rest = {name: line for name, line in OURS.items() if name != lost}
            self.assertEqual(check(rest, 'names = "tex*"'), [f"gpu.h: {lost} is neither provided on sim, nor listed"])

    def test_stale_entry_fails(self) -> None:
        for stale in ("__vadd4", "surf*"):
            expected = f"{stale} is listed for gpu.h, but no such name is missing"
            self.assertEqual(check(OURS, f'names = "tex*"\nonly_in.cuda-13 = "{stale}"'), [expected])

    def test_wide_pattern_fails(self) -> None:
        expected = "*[D4] is listed for gpu.h, and also matches __vadd4, which is provided"
        self.assertEqual(check(OURS, 'names = "*[D4]"'), [expected])

    def test_entry_needs_a_reason(self) -> None:
        self.assertRaisesRegex(ValueError, "needs a reason", check, OURS, 'names = "tex*"', "")

    def test_broken_header_is_not_taken_for_a_complete_one(self) -> None:
        self.assertRaisesRegex(ToolFailed, "do not compile", check, {"": "#include <nothing.h>"}, 'names = "*"')


if __name__ == "__main__":
    unittest.main()
