#include <cxxabi.h>

#include <cstdlib>

#include "runtime/device/device_state.hpp"
#include "runtime/trace/trace.hpp"
#include "runtime/trace/trace_file.hpp"
#include "seam/monitor.hpp"

namespace polygpu::detail::trace {
namespace {

std::string demangled(const char* symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr),
                                                    std::free);
  return name ? name.get() : symbol;
}

/// "scale" of "void solver::scale<float>(float*)".
std::string short_name(std::string name) {
  constexpr std::string_view anonymous = "(anonymous namespace)";
  for (std::size_t at = 0; (at = name.find(anonymous)) != std::string::npos;)
    name.erase(at, anonymous.size());
  name.resize(std::min(name.size(), name.find_first_of("<(")));
  name.erase(0, name.find_last_of(": ") + 1);
  return name == "for_each_index" ? "parallel_for" : name == "transform_packs" ? "transform" : name;
}

std::string name_of(const Region& memory) {
  if (memory.space == MemorySpace::device) return text::concat("device ", memory.origin.device->index);
  return memory.space == MemorySpace::pinned ? "pinned" : "pageable";
}

}  // namespace

Label kernel_label(const KernelEntry& kernel, const LaunchShape& shape, backend::Stream stream) {
  const char* symbol = backend::kernel_symbol(kernel, stream);
  const std::string function = symbol != nullptr ? demangled(symbol) : "kernel";
  const auto list = [](Extent size) { return text::concat('[', size.x, ',', size.y, ',', size.z, ']'); };
  return {Trace::Kind::compute, short_name(function),
          text::concat(R"(,"function":)", json_string(function), R"(,"grid":)", list(shape.grid),
                       R"(,"block":)", list(shape.block))};
}

Label copy_label(const Region& from, const Region& to, const char* route) {
  const bool from_device = from.space == MemorySpace::device;
  const bool to_device = to.space == MemorySpace::device;
  const char* name = from_device == to_device ? "copy" : to_device ? "upload" : "download";
  return {Trace::Kind::copy,
          from_device && to_device && from.origin.device != to.origin.device ? "peer copy" : name,
          text::concat(R"(,"bytes":)", from.bytes(), R"(,"from":)", json_string(name_of(from)), R"(,"to":)",
                       json_string(name_of(to)), R"(,"route":)", json_string(route))};
}

}  // namespace polygpu::detail::trace
