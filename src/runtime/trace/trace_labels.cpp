#include <cxxabi.h>

#include <cstdlib>

#include "runtime/device/device_state.hpp"
#include "runtime/trace/trace.hpp"
#include "runtime/trace/trace_file.hpp"
#include "seam/monitor.hpp"

namespace polygpu::detail::trace {
namespace {

std::string demangled_symbol(const char* symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr),
                                                    std::free);
  return name ? name.get() : symbol;
}

/// "scale" of "void solver::scale<float>(float*)".
std::string short_kernel_name(std::string name) {
  constexpr std::string_view anonymous = "(anonymous namespace)";
  for (std::size_t at = name.find(anonymous); at != std::string::npos; at = name.find(anonymous))
    name.erase(at, anonymous.size());
  name.resize(std::min(name.size(), name.find_first_of("<(")));
  name.erase(0, name.find_last_of(": ") + 1);
  // Our own kernels are shown under the name of the function that the user called.
  if (name == "for_each_index") return "parallel_for";
  if (name == "transform_packs") return "transform";
  return name;
}

std::string memory_name(const Region& memory) {
  if (memory.space == MemorySpace::device) return text::concat("device ", memory.origin.device->index);
  return memory.space == MemorySpace::pinned ? "pinned" : "pageable";
}

const char* copy_name(const Region& from, const Region& to) {
  const bool from_device = from.space == MemorySpace::device;
  const bool to_device = to.space == MemorySpace::device;
  if (from_device && to_device && from.origin.device != to.origin.device) return "peer copy";
  if (from_device == to_device) return "copy";
  return to_device ? "upload" : "download";
}

}  // namespace

Label kernel_label(const KernelEntry& kernel, const LaunchShape& shape, backend::Stream stream) {
  const char* symbol = backend::kernel_symbol(kernel, stream);
  const std::string function = symbol != nullptr ? demangled_symbol(symbol) : "kernel";
  const auto list = [](Extent size) { return text::concat('[', size.x, ',', size.y, ',', size.z, ']'); };
  return {Trace::Kind::compute, short_kernel_name(function),
          text::concat(R"(,"function":)", json_string(function), R"(,"grid":)", list(shape.grid),
                       R"(,"block":)", list(shape.block))};
}

Label copy_label(const Region& from, const Region& to, const char* route) {
  return {Trace::Kind::copy, copy_name(from, to),
          text::concat(R"(,"bytes":)", from.bytes(), R"(,"from":)", json_string(memory_name(from)),
                       R"(,"to":)", json_string(memory_name(to)), R"(,"route":)", json_string(route))};
}

}  // namespace polygpu::detail::trace
