// polygpu inside PyTorch: on its tensors, on its current stream, and with memory from its allocator.
#include <ATen/DLConvertor.h>
#include <ATen/ops/empty.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

#include <polygpu/native.hpp>
#include <polygpu/polygpu.hpp>

#include "kernels.hpp"

namespace pg = polygpu;

namespace {

pg::ForeignMemory allocate_in_torch(std::size_t bytes, const pg::Stream& stream) {
  namespace allocator = c10::cuda::CUDACachingAllocator;
  void* memory = allocator::raw_alloc_with_stream(bytes, pg::native_handle(stream));
  return {memory, [memory] { allocator::raw_delete(memory); }};
}

/// PyTorch's current stream on the tensor's GPU, which need not be its current GPU.
pg::Stream stream_for(const at::Tensor& tensor) {
  TORCH_CHECK(tensor.is_cuda(), "the tensor must be on a GPU");
  const pg::Device device = pg::device_of_ordinal(tensor.get_device());
  device.memory_pool().set_allocator(allocate_in_torch);
  return pg::borrow(device, c10::cuda::getCurrentCUDAStream(tensor.get_device()).stream());
}

/// The tensor's memory stays until the stream is done with it, even if Python drops the tensor.
pg::Tensor<float> import_tensor(const pg::Stream& stream, const at::Tensor& tensor) {
  // from_dlpack takes the export over only if it succeeds. If it throws, the export is still ours to delete.
  const auto call_deleter = [](DLManagedTensor* refused) { refused->deleter(refused); };
  std::unique_ptr<DLManagedTensor, decltype(call_deleter)> exported(at::toDLPack(tensor));
  pg::Tensor<float> taken = pg::from_dlpack<float>(stream, exported.get());
  static_cast<void>(exported.release());
  return taken;
}

void gate_(const at::Tensor& values, const at::Tensor& gates) {
  TORCH_CHECK(values.sizes() == gates.sizes() && values.is_contiguous() && gates.is_contiguous(),
              "the tensors must be contiguous, and of one shape");
  const pg::Stream stream = stream_for(values);
  apply_gates(stream, import_tensor(stream, values).buffer, import_tensor(stream, gates).buffer);
}

at::Tensor matmul(const at::Tensor& a, const at::Tensor& b) {
  const pg::Stream stream = stream_for(a);
  at::Tensor c = at::empty({a.size(0), b.size(-1)}, a.options());
  pg::gemm(stream, import_tensor(stream, a).matrix(), import_tensor(stream, b).matrix(),
           import_tensor(stream, c).matrix(), {.precision = pg::Precision::split});
  return c;
}

/// polygpu lets go of tensors at its next call after their work has finished, or here.
void synchronize() {
  for (const pg::Device device : pg::discover().devices) device.synchronize();
}

}  // namespace

TORCH_LIBRARY(polygpu, library) {
  library.def("gate_(Tensor(a!) values, Tensor gates) -> ()", gate_);
  library.def("matmul", matmul);
  library.def("synchronize", synchronize);
}
