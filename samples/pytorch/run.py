"""Builds the operators against an installed polygpu, and checks them against PyTorch. Usage: run.py PREFIX"""

import ctypes
import sys
from pathlib import Path

import torch
from torch.utils import cpp_extension

ops = torch.ops.polygpu


def build(prefix: Path) -> None:
    backend = next(prefix.glob("lib*/**/polygpu/cuda"))
    cpp_extension.load(
        name="polygpu_operators",
        sources=[str(Path(__file__).with_name(name)) for name in ("operators.cpp", "kernels.cu")],
        extra_include_paths=[str(prefix / "include"), str(backend / "include")],
        extra_cflags=["-std=c++20"],
        extra_cuda_cflags=["-std=c++20", "--extended-lambda"],
        # The archive brings no CUDA runtime of its own, and so shares PyTorch's.
        extra_ldflags=[str(backend / "libpolygpu.a")],
        is_python_module=False,
    )


def random(*shape: int) -> torch.Tensor:
    return torch.randn(*shape, device="cuda")


def agrees_with_pytorch() -> None:
    values, gates = random(1001, 333), random(1001, 333)
    expected = values * torch.nn.functional.silu(gates)
    ops.gate_(values, gates)
    torch.testing.assert_close(values, expected)
    for a, b in [(random(2048, 1500), random(2100, 1500).T), (random(9, 70)[:, 3:8], random(5, 1))]:
        torch.testing.assert_close(ops.matmul(a, b).double(), a.double() @ b.double(), atol=5e-4, rtol=0)


def takes_scratch_memory_from_pytorch() -> None:
    a = random(4096, 4096)
    ops.synchronize()
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    ops.matmul(a, a)
    ops.synchronize()
    assert torch.cuda.max_memory_allocated() >= before + 3 * a.nbytes, "the result, and the halves of A and B"
    assert torch.cuda.memory_allocated() == before


def follows_the_stream_and_survives_a_dropped_tensor() -> None:
    values, gates = torch.ones(1 << 20, device="cuda"), random(1 << 20)
    expected = 2 * torch.nn.functional.silu(gates)
    other = torch.cuda.Stream()
    other.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(other):
        torch.cuda._sleep(500_000_000)  # GPU cycles, which keep the work behind it queued
        values *= 2
        ops.gate_(values, gates)
    del gates
    # These would get the memory of `gates`, if it had been freed too early.
    overwriters = [torch.full_like(values, torch.nan) for _ in range(16)]
    assert overwriters and not other.query(), "the work must still be queued"
    other.synchronize()
    torch.testing.assert_close(values, expected)


def leaves_the_device_and_the_error_alone() -> None:
    runtime = ctypes.CDLL(f"libcudart.so.{str(torch.version.cuda).split('.')[0]}")
    values, gates = random(8), random(8)
    last = torch.cuda.device_count() - 1
    with torch.cuda.device(last):
        error = runtime.cudaSetDevice(9999)  # no such device, so this leaves an error pending
        ops.gate_(values, gates)
        assert runtime.cudaGetLastError() == error != 0
        assert torch.cuda.current_device() == last


if __name__ == "__main__":
    build(Path(sys.argv[1]).resolve())
    for check in (
        agrees_with_pytorch,
        takes_scratch_memory_from_pytorch,
        follows_the_stream_and_survives_a_dropped_tensor,
        leaves_the_device_and_the_error_alone,
    ):
        check()
        print("ok:", check.__name__.replace("_", " "))
