// What a kernel's declarations say about the launches that a GPU accepts. The rewriter gives each kernel a
// local class that derives from DeclaredKernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace polygpu::sim {

inline constexpr unsigned no_thread_bound = 0;

/// The first argument of __launch_bounds__. The others only guide a GPU's compiler.
template <class Threads, class... Hints>
constexpr unsigned thread_bound(Threads max_threads, Hints...) {
  return static_cast<unsigned>(max_threads);
}

struct KernelNeeds {
  const char* name = "without a name";
  unsigned max_threads = no_thread_bound;
  std::size_t static_shared_bytes = 0;
  std::size_t constant_bytes = 0;  ///< Of its whole file.
  /// Zeroes the calling thread's static shared memory that the kernel may use. The checker has its own way.
  void (*clear_shared)() = nullptr;
  int architecture = 0;  ///< That its file was built for, as 10 * major + minor, if that is known.
};

/// Stands for the declaration of a static __shared__ variable. `Owner` is the class of the kernel that
/// declares it, and else void.
template <class Owner, std::uint64_t number>
struct SharedVariable {
  /// Set while the program loads. In a template that is no kernel, it is the least of all instantiations.
  static inline constinit std::size_t bytes = 0;
};

/// The declaration names this, so that it is instantiated.
template <class Variable, std::size_t bytes>
inline const bool has_size = []() noexcept {
  if (Variable::bytes == 0 || bytes < Variable::bytes) Variable::bytes = bytes;
  return true;
}();

template <class T>
void zero_bytes_of(T& variable) noexcept {
  __builtin_memset(const_cast<void*>(static_cast<const volatile void*>(__builtin_addressof(variable))), 0,
                   sizeof variable);
}

/// A link in a list of static __shared__ variables, which is built while the program loads.
struct SharedClearer {
  void (*clear)();
  const SharedClearer* next;
};

template <class Owner>
inline constinit const SharedClearer* first_shared_clearer = nullptr;

/// The declaration names this too. `Clear` is a lambda that zeroes the calling thread's variable.
template <class Owner, class Clear>
inline const SharedClearer shared_clearer{
    Clear{}, std::exchange(first_shared_clearer<Owner>, &shared_clearer<Owner, Clear>)};

/// The kernel's own variables, and all those that no kernel owns.
template <class Owner>
void clear_shared_of() {
  for (const SharedClearer* link : {first_shared_clearer<Owner>, first_shared_clearer<void>}) {
    for (; link != nullptr; link = link->next) link->clear();
  }
}

/// The size of this file's __constant__ variables, which are added up while the program loads.
[[maybe_unused]] static constinit std::size_t constant_bytes_of_file = 0;

template <class Self, unsigned max_threads, int architecture, const std::size_t* constant_bytes,
          class... SharedVariables>
struct DeclaredKernel {
  static KernelNeeds needs(const char* name) noexcept {
    KernelNeeds needs{name, max_threads, (std::size_t{0} + ... + SharedVariables::bytes)};
    needs.architecture = architecture;
    needs.clear_shared = clear_shared_of<Self>;
    if (const std::size_t* const counted = constant_bytes) needs.constant_bytes = *counted;
    return needs;
  }
};

template <class T>
struct NoReference {
  static_assert(!std::is_reference_v<T>,
                "on the sim backend, write the & of a kernel's reference parameter out");
  using Type = T;
};

// g++ would keep __restrict__ in the type of a template's function, which would then match no kernel.
template <class T>
struct NoReference<T* __restrict__> {
  using Type = T*;
};
template <class T>
struct NoReference<T* const __restrict__> {
  using Type = T*;
};

/// The type of a parameter that the kernel's body takes a copy of.
template <class T>
using ByValue = typename NoReference<T>::Type;

/// A parameter as it travels to the device: a reference does so as a pointer.
template <class T>
struct Passed {
  using Type = T;
};
template <class T>
struct Passed<T&> {
  struct Type {
    operator T&() const noexcept { return *pointer; }
    T* pointer;
  };
};

}  // namespace polygpu::sim
