// How a kernel and its arguments get to the simulator.
//
// As under nvcc, `kernel<<<...>>>(arguments)` becomes a plain call beside a PendingLaunch, so that C++ itself
// deduces, overloads and converts. The rewriter wraps the kernel's body in a lambda for enter_kernel(), which
// queues it when the host calls, and runs a block's threads when the simulator does.
#pragma once

#include <polygpu/detail/kernel_entry.hpp>
#include <polygpu/sim/kernel.hpp>
#include <polygpu/sim/kernel_needs.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace polygpu::sim {

namespace check {
enum class Trace : std::uint32_t;
}  // namespace check

struct LaunchConfiguration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  polygpuSimStream_t stream = nullptr;
  bool is_cooperative = false;
  const char* name = "without a name";
  /// Taken before the kernel's function is called, or else the kernel's line would pass for the launch's.
  check::Trace queued_at{};
};

/// `function` identifies the kernel, for its limits and to polygpuSimFuncSetAttribute. The call owns
/// `kernel`. That is no unique_ptr, since <memory> would bring along the names of <unistd.h>, which CUDA
/// leaves to programs.
polygpuSimError_t launch(const LaunchConfiguration& configuration, const void* function,
                         const Kernel* kernel);

template <class... Parameters, std::size_t... index>
const Kernel* bind_kernel(void (*kernel)(Parameters...), [[maybe_unused]] void** arguments,
                          std::index_sequence<index...>) {
  return new KernelOf([kernel, ... values = *static_cast<typename Passed<Parameters>::Type*>(
                                   arguments[index])](Indices) { kernel(values...); });
}

/// The simulator cannot look a kernel's parameters up, so its entry brings a function that knows them.
template <class... Parameters>
detail::KernelEntry entry_of(void (*kernel)(Parameters...)) noexcept {
  const auto bind = [](const void* function, void** arguments) {
    const auto typed = reinterpret_cast<void (*)(Parameters...)>(const_cast<void*>(function));
    return bind_kernel(typed, arguments, std::index_sequence_for<Parameters...>{});
  };
  // NOLINTNEXTLINE(bugprone-sizeof-expression)
  static constexpr std::size_t sizes[]{sizeof(typename Passed<Parameters>::Type)..., 0};
  static constexpr std::size_t alignments[]{alignof(typename Passed<Parameters>::Type)..., 0};
  return {reinterpret_cast<const void*>(kernel), bind, sizes, alignments};
}

/// Lets polygpuSimLaunchKernel take the bare address.
void make_known(const detail::KernelEntry& kernel, KernelNeeds (*needs)() = nullptr);
/// Null unless it has been made known.
const detail::KernelEntry* known_entry(const void* function);

/// `Declared` is the class that the rewriter gave the kernel.
template <class Declared>
struct MakeKnown {
  template <class Function>
  const void* operator()(Function* kernel) const {
    make_known(sim::entry_of(kernel), [] { return Declared::needs(Declared::name()); });
    return reinterpret_cast<const void*>(kernel);
  }
};

/// A kernel's address, made known while the program loads. `Name` passes the kernel to its argument, unless
/// its body has no way to name it.
template <class Name, class Declared>
inline const void* const known_kernel = []() noexcept {
  if constexpr (std::is_invocable_v<Name, MakeKnown<Declared>>) {
    return Name{}(MakeKnown<Declared>{});
  } else {
    return static_cast<const void*>(nullptr);
  }
}();

/// The configuration of one <<<...>>>, on the launching thread's stack until the kernel's function takes it.
/// If none does, the destructor reports an invalid device function.
class PendingLaunch {
 public:
  PendingLaunch(const LaunchConfiguration& configuration, bool per_thread_stream);
  PendingLaunch(const PendingLaunch&) = delete;
  PendingLaunch& operator=(const PendingLaunch&) = delete;
  ~PendingLaunch();

  /// Launches with the calling thread's newest configuration. It owns `kernel`, as launch() does.
  static void complete(const KernelNeeds& needs, const void* function, const Kernel* kernel,
                       std::initializer_list<const void*> arguments);

 private:
  LaunchConfiguration configuration_;
  PendingLaunch* outer_;  ///< A launch's arguments may launch, too.
  int exceptions_;        ///< Those in flight at the start. One more at the end explains why no kernel came.
};

/// What the rewriter makes of <<<grid, block, shared_bytes, stream>>>.
template <bool per_thread_stream>
struct Chevrons : PendingLaunch {
  Chevrons(dim3 grid, dim3 block, std::size_t shared_bytes = 0, polygpuSimStream_t stream = nullptr)
      : PendingLaunch({grid, block, shared_bytes, stream}, per_thread_stream) {}
};

/// For the checker's reports.
void name_running_kernel(const char* name);

template <class T>
[[gnu::always_inline]] inline const void* argument_at(const T& argument) noexcept {
  // No conversion drops __restrict__, and g++ refuses a cast that does under -Wcast-qual.
  return __builtin_bit_cast(const void*, __builtin_addressof(argument));
}

/// `arguments` has the address of each, for a graph to copy. It is null for a parameter without a name.
template <class Declared, class Name, class Body>
void enter_kernel(const char* name, Name /*self*/, std::initializer_list<const void*> arguments,
                  const Body& body) {
#ifdef POLYGPU_CHECK
  if (is_in_kernel()) name_running_kernel(name);
#else
  if (is_in_kernel()) running_kernel = name;
#endif
  if (is_in_kernel()) return run_threads_of(body);
  PendingLaunch::complete(Declared::needs(name), known_kernel<Name, Declared>, new KernelOf<Body>(body),
                          arguments);
}

}  // namespace polygpu::sim
