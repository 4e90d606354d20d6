// NVTX in C and in C++. timeline_test.sh holds what this program records against timeline.txt.
#include <nvtx3/nvToolsExtCuda.h>
#include <nvtx3/nvToolsExtCudaRt.h>
#include <unistd.h>

#include <nvtx3/nvtx3.hpp>

#include <cstddef>
#include <thread>

#include "../cuda/show.hpp"
#include "parts.hpp"

namespace {

/// NVIDIA's library counts levels only under a profiler. Ours always does.
bool are_levels(const std::vector<int>& returned, const std::vector<int>& documented) {
#if defined(POLYGPU_PORT_ON_SIM) || defined(POLYGPU_PORT_ON_HIP)
  return returned == documented;
#else
  return returned == std::vector(documented.size(), NVTX_NO_PUSH_POP_TRACKING);
#endif
}

nvtxEventAttributes_t event_named(const char* name) {
  nvtxEventAttributes_t event{};
  event.version = NVTX_VERSION;
  event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = name;
  return event;
}

void show_nesting() {
  nvtxEventAttributes_t event = event_named("with attributes");
  nvtxNameCategoryA(7, "loading");
  event.category = 7;
  event.colorType = NVTX_COLOR_ARGB;
  event.color = 0xff00a0ff;
  event.payloadType = NVTX_PAYLOAD_TYPE_INT64;
  event.payload.llValue = -5'000'000'000;
  show("levels",
       are_levels({nvtxRangePush("outer"), nvtxRangePushW(L"wide \u00e9\u20ac\U0001f600"),
                   nvtxRangePushEx(&event), nvtxRangePop(), nvtxRangePop(), nvtxRangePop(), nvtxRangePop()},
                  {0, 1, 2, 2, 1, 0, -1}));
}

void show_domains() {
  nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
  nvtxDomainNameCategoryW(domain, 7, L"sweeping");
  nvtxEventAttributes_t event = event_named(nullptr);
  event.category = 7;
  event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  event.message.registered =
      nvtxDomainRegisterStringA(domain, std::string("a registered string is copied").c_str());
  // Each domain has a stack of its own, so these two ranges may overlap.
  show("levels in domains", are_levels({nvtxDomainRangePushEx(domain, &event), nvtxRangePushA("outlasts it"),
                                        nvtxDomainRangePop(nvtxDomainCreateW(L"solver")),
                                        nvtxDomainRangePop(domain), nvtxRangePop()},
                                       {0, 0, 0, -1, 0}));
  nvtxDomainMarkEx(domain, &event);
  nvtxDomainDestroy(domain);
}

void show_threads() {
  nvtxRangePushA("on the main thread");
  const nvtxRangeId_t range = nvtxRangeStartA("across threads");
  std::thread([&] {
    nvtxNameOsThreadA(static_cast<std::uint32_t>(gettid()), "worker");
    show("levels on a thread",
         are_levels({nvtxRangePushA("on the worker"), nvtxRangePop(), nvtxRangePop()}, {0, 0, -1}));
    nvtxRangeEnd(range);
  }).join();
  nvtxRangePop();
}

void name_resources() {
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreate(&stream));
  nvtxNameCudaStreamA(stream, "uploads");
  nvtxNameCuStreamW(stream, L"downloads");
  nvtxNameCudaDevice(0, "first");
  CHECK(cudaStreamDestroy(stream));
}

struct Library {
  static constexpr const char* name = "library";
};
struct Reading {
  static constexpr const char* name = "reading";
  static constexpr std::uint32_t id = 3;
};
struct Greeting {
  static constexpr const wchar_t* message = L"greeting";
};

void named_after_itself() { NVTX3_FUNC_RANGE(); }
void named_if(bool is_wanted) { NVTX3_FUNC_RANGE_IF_IN(Library, is_wanted); }

void show_cpp() {
  const nvtx3::event_attributes attributes{nvtx3::payload{2.5}, "scoped", nvtx3::rgb{1, 2, 3},
                                           nvtx3::category{9}, nvtx3::payload{1}};
  const nvtxEventAttributes_t& event = *attributes.get();
  show("attributes", event.version, event.size, offsetof(nvtxEventAttributes_t, message), event.category,
       event.colorType, event.color, event.payloadType, event.payload.dValue, event.messageType,
       event.message.ascii);
  const nvtx3::scoped_range range{attributes};
  named_after_itself();
  named_if(false);
  named_if(true);
  nvtx3::mark_in<Library>(nvtx3::registered_string_in<Library>::get<Greeting>(),
                          nvtx3::named_category_in<Library>::get<Reading>());
  nvtx3::end_range(nvtx3::start_range(std::string("started"), nvtx3::payload{std::uint32_t{4}}));
  nvtx3::unique_range replaced{"replaced"};
  {
    nvtx3::unique_range moved{"moved"};
    replaced = std::move(moved);
  }
  nvtx3::mark("before the moved range ends");
}

}  // namespace

int main() {
  nvtxMarkA("a \"quote\", a \\, a\nnew line, \x1b and \xff");
  show_nesting();
  show_domains();
  show_threads();
  name_resources();
  show_cpp();
  show_roctx();
  show_disabled();
}
