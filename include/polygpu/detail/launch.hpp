// What the kernel templates call in the library's compiled part.
#pragma once

#include <polygpu/detail/kernel_entry.hpp>
#include <polygpu/launch_shape.hpp>
#include <polygpu/stream.hpp>

#include <cstddef>
#include <initializer_list>

namespace polygpu::detail {

void launch(const StreamAt& stream, const LaunchShape& shape, const KernelEntry& kernel, void** arguments);

/// What a device has made of a kernel. It is good for as long as the device's streams are.
struct LoadedKernel {
  bool is_known = false;
  void* function = nullptr;
};

/// The same, and quicker where `loaded` is kept from one launch of that kernel on that device to the next.
void launch_again(const StreamAt& stream, const LaunchShape& shape, const KernelEntry& kernel,
                  void** arguments, LoadedKernel& loaded);

struct TransformOperand {
  std::size_t size;
  Region region;
};

/// Throws unless every input has the output's size, and is either the output itself or apart from it.
void check_transform(const StreamAt& stream, const TransformOperand& output,
                     std::initializer_list<TransformOperand> inputs);

}  // namespace polygpu::detail
