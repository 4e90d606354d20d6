// __device__, __constant__ and __managed__ variables. The rewriter renames the program's own, the original,
// and gives its name to a reference for each host thread. A thread that runs kernels serves one device all
// its life.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace polygpu::sim {

enum class Storage : std::uint8_t { per_device, managed };

/// The originals of the variables that an initializer names.
using Pointees = std::initializer_list<const volatile void*>;

void declare_variable(const volatile void* original, std::size_t bytes, Storage storage, Pointees pointees);
/// The calling kernel's device's instance; on the host, the original, which the symbol calls take.
void* instance_at(const volatile void* original);

struct Declaration {
  template <class T>
  Declaration(T& original, Storage storage, Pointees pointees) {
    declare_variable(__builtin_addressof(original), sizeof original, storage, pointees);
  }
};

template <class T>
T& instance_of(T& original) {
  return *static_cast<T*>(instance_at(__builtin_addressof(original)));
}

template <auto& original, Storage storage>
inline const Declaration template_declaration(original, storage, {});

/// The same for a variable template, which is declared by being used.
template <auto& original, Storage storage>
auto& instance_of_template() {
  static_cast<void>(&template_declaration<original, storage>);
  return sim::instance_of(original);
}

/// Under the checker, a __shared__ variable is such a reference too, to memory that has bounds.
void* shared_variable(std::size_t bytes);

}  // namespace polygpu::sim
