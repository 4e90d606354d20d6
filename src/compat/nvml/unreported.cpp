// The queries that check their arguments, and are then always refused.
#include "compat/nvml/cards.hpp"

using namespace polygpu::port::nvml;

namespace {

template <class... Outputs>
bool are_all_given(const Outputs*... outputs) {
  return ((outputs != nullptr) && ...);
}

nvmlReturn_t refuse_query(const char* function, nvmlDevice_t device, bool has_outputs) {
  return run(function, [&] {
    static_cast<void>(card_of(device));
    require(has_outputs);
    refuse("polygpu's monitor does not report this");
  });
}

}  // namespace

#define POLYGPU_NVML_UNREPORTED(name, parameters, outputs) \
  nvmlReturn_t name parameters { return refuse_query(#name, device, are_all_given outputs); }
#include <polygpu/port/nvml_unreported.inc>
#undef POLYGPU_NVML_UNREPORTED
