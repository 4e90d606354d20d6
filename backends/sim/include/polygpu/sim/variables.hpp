// __device__, __constant__ and __managed__ variables. The rewriter renames the program's own, the original,
// and gives its name to a reference for each host thread. A thread that runs kernels serves one device all
// its life.
#pragma once

#include <cstddef>
#include <cstdint>

namespace polygpu::sim {

enum class Storage : std::uint8_t { per_device, managed };

void declare_variable(const volatile void* original, std::size_t bytes, Storage storage);
/// The calling kernel's device's instance; on the host, the original, which the symbol calls take.
void* instance_at(const volatile void* original);

struct Declaration {
  template <class T>
  Declaration(T& original, Storage storage) {
    declare_variable(__builtin_addressof(original), sizeof original, storage);
  }
};

template <class T>
T& instance_of(T& original) {
  return *static_cast<T*>(instance_at(__builtin_addressof(original)));
}

/// Under the checker, a __shared__ variable is such a reference too, to memory that has bounds.
void* shared_variable(std::size_t bytes);

}  // namespace polygpu::sim
