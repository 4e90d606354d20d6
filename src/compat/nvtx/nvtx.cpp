// NVTX's calls: they turn wide strings, handles and attributes into annotations.
#include <polygpu/port/nvtx.h>

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <map>

#include "common/text.hpp"
#include "compat/nvtx/annotations.hpp"
#include "runtime/trace/trace_file.hpp"
#include "seam/observation.hpp"

namespace annotations = polygpu::port::annotations;

// A handle points to one of these two. They last as long as the process, and equal names share one.
struct nvtxDomainRegistration_st : annotations::Domain {
  std::map<std::uint32_t, std::string> categories;
};

struct nvtxStringRegistration_st {
  const char* text;
};

namespace {

using annotations::or_empty;
using polygpu::detail::json_string;
using polygpu::text::concat;

/// All that the program has registered. It is never destroyed. `mutex` guards the maps and each domain's
/// categories.
struct Registrations {
  std::mutex mutex;
  nvtxDomainRegistration default_domain;
  std::map<std::string, nvtxDomainRegistration> domains;
  std::map<std::string, nvtxStringRegistration> strings;
};

Registrations& registrations() {
  const polygpu::backend::Unobserved unobserved;
  static Registrations& all = *new Registrations;
  return all;
}

/// Holds the registrations' lock, out of the checker's sight.
struct RegistrationsLock {
  polygpu::backend::Unobserved unobserved;
  std::scoped_lock<std::mutex> lock{registrations().mutex};
};

nvtxDomainRegistration& domain_of(nvtxDomainHandle_t handle) {
  return handle != nullptr ? *handle : registrations().default_domain;
}

/// A wide character is a code point here. One that Unicode lacks becomes a question mark.
std::string to_utf8(const wchar_t* wide) {
  constexpr std::array<unsigned char, 4> first_byte_of_length{0x00, 0xc0, 0xe0, 0xf0};
  std::string text;
  for (; wide != nullptr && *wide != 0; ++wide) {
    auto code = static_cast<char32_t>(*wide);
    if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) code = '?';
    unsigned further_bytes = 0;  // Each is 10xxxxxx, and holds six bits.
    for (const char32_t limit : {0x80, 0x800, 0x10000}) further_bytes += code >= limit ? 1 : 0;
    text += static_cast<char>(first_byte_of_length.at(further_bytes) | code >> 6 * further_bytes);
    while (further_bytes-- > 0) text += static_cast<char>(0x80 | (code >> 6 * further_bytes & 0x3f));
  }
  return text;
}

/// A message of any of the three types, as UTF-8. It copies only a wide one.
class MessageText {
 public:
  MessageText(std::int32_t type, nvtxMessageValue_t value) {
    if (type == NVTX_MESSAGE_TYPE_ASCII) borrowed_ = value.ascii;
    if (type == NVTX_MESSAGE_TYPE_UNICODE) converted_ = to_utf8(value.unicode);
    if (type == NVTX_MESSAGE_TYPE_REGISTERED && value.registered != nullptr)
      borrowed_ = value.registered->text;
  }

  [[nodiscard]] const char* c_str() const { return borrowed_ != nullptr ? borrowed_ : converted_.c_str(); }

 private:
  const char* borrowed_ = nullptr;
  std::string converted_;
};

/// JSON has no number for infinity or NaN, so those become strings.
template <class Real>
std::string real_as_json(Real number) {
  return std::isfinite(number) ? concat(number) : json_string(concat(number));
}

/// Empty if the event has no payload.
std::string payload_as_json(const nvtxEventAttributes_t& event) {
  switch (event.payloadType) {
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT64: return concat(event.payload.ullValue);
    case NVTX_PAYLOAD_TYPE_INT64: return concat(event.payload.llValue);
    case NVTX_PAYLOAD_TYPE_DOUBLE: return real_as_json(event.payload.dValue);
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT32: return concat(event.payload.uiValue);
    case NVTX_PAYLOAD_TYPE_INT32: return concat(event.payload.iValue);
    case NVTX_PAYLOAD_TYPE_FLOAT: return real_as_json(event.payload.fValue);
    default: return "";
  }
}

std::string details_of(const nvtxDomainRegistration& domain, const nvtxEventAttributes_t& event) {
  std::string details;
  if (event.category != 0) {
    const RegistrationsLock lock;
    const auto named = domain.categories.find(event.category);
    const std::string category = named != domain.categories.end() ? named->second : concat(event.category);
    details += R"(,"category":)" + json_string(category);
  }
  if (event.colorType == NVTX_COLOR_ARGB) {
    std::array<char, sizeof "aarrggbb"> digits{};
    std::snprintf(digits.data(), digits.size(), "%08x", event.color);
    details += concat(R"(,"color":"#)", digits.data(), '"');
  }
  if (const std::string payload = payload_as_json(event); !payload.empty())
    details += R"(,"payload":)" + payload;
  return details;
}

/// Gives the event to mark(), push() or start(). Null attributes count as empty ones.
template <class Result>
Result annotate(Result (*action)(const annotations::Annotation&), nvtxDomainHandle_t handle,
                const nvtxEventAttributes_t* event) {
  const nvtxDomainRegistration& domain = domain_of(handle);
  if (event == nullptr) return action({domain, nullptr});
  return action({domain, MessageText(event->messageType, event->message).c_str(),
                 annotations::is_recording() ? details_of(domain, *event) : std::string()});
}

const char* kind_of_resource(std::int32_t type) {
  switch (type) {
    case NVTX_RESOURCE_TYPE_GENERIC_POINTER: return "pointer";
    case NVTX_RESOURCE_TYPE_GENERIC_THREAD_POSIX: return "thread";
    case NVTX_RESOURCE_TYPE_CUDA_CONTEXT: return "context";
    case NVTX_RESOURCE_TYPE_CUDA_DEVICE:
    case NVTX_RESOURCE_TYPE_CUDART_DEVICE: return "device";
    case NVTX_RESOURCE_TYPE_CUDA_STREAM:
    case NVTX_RESOURCE_TYPE_CUDART_STREAM: return "stream";
    case NVTX_RESOURCE_TYPE_CUDA_EVENT:
    case NVTX_RESOURCE_TYPE_CUDART_EVENT: return "event";
    default: return "handle";
  }
}

std::uint64_t number_of_handle(int device) { return static_cast<std::uint64_t>(device); }
std::uint64_t number_of_handle(const void* handle) { return reinterpret_cast<std::uintptr_t>(handle); }

}  // namespace

void nvtxInitialize(const void*) { static_cast<void>(annotations::is_recording()); }

void nvtxMarkA(const char* message) { annotations::mark({domain_of(nullptr), message}); }
void nvtxMarkW(const wchar_t* message) { nvtxMarkA(to_utf8(message).c_str()); }
void nvtxMarkEx(const nvtxEventAttributes_t* event) { nvtxDomainMarkEx(nullptr, event); }
void nvtxDomainMarkEx(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event) {
  annotate(annotations::mark, domain, event);
}

int nvtxRangePushA(const char* message) { return annotations::push({domain_of(nullptr), message}); }
int nvtxRangePushW(const wchar_t* message) { return nvtxRangePushA(to_utf8(message).c_str()); }
int nvtxRangePushEx(const nvtxEventAttributes_t* event) { return nvtxDomainRangePushEx(nullptr, event); }
int nvtxDomainRangePushEx(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event) {
  return annotate(annotations::push, domain, event);
}
int nvtxRangePop() { return nvtxDomainRangePop(nullptr); }
int nvtxDomainRangePop(nvtxDomainHandle_t domain) { return annotations::pop(domain_of(domain)); }

nvtxRangeId_t nvtxRangeStartA(const char* message) {
  return annotations::start({domain_of(nullptr), message});
}
nvtxRangeId_t nvtxRangeStartW(const wchar_t* message) { return nvtxRangeStartA(to_utf8(message).c_str()); }
nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t* event) {
  return nvtxDomainRangeStartEx(nullptr, event);
}
nvtxRangeId_t nvtxDomainRangeStartEx(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event) {
  return annotate(annotations::start, domain, event);
}
void nvtxRangeEnd(nvtxRangeId_t range) { annotations::stop(range); }
void nvtxDomainRangeEnd(nvtxDomainHandle_t, nvtxRangeId_t range) { annotations::stop(range); }

nvtxDomainHandle_t nvtxDomainCreateA(const char* name) {
  const RegistrationsLock lock;
  const auto [entry, is_new] = registrations().domains.try_emplace(or_empty(name));
  if (is_new) entry->second.name = entry->first.c_str();
  return &entry->second;
}
nvtxDomainHandle_t nvtxDomainCreateW(const wchar_t* name) { return nvtxDomainCreateA(to_utf8(name).c_str()); }
// Another part of the program may have created the same domain, so it stays.
void nvtxDomainDestroy(nvtxDomainHandle_t) {}

nvtxStringHandle_t nvtxDomainRegisterStringA(nvtxDomainHandle_t, const char* text) {
  const RegistrationsLock lock;
  const auto [entry, is_new] = registrations().strings.try_emplace(or_empty(text));
  if (is_new) entry->second.text = entry->first.c_str();
  return &entry->second;
}
nvtxStringHandle_t nvtxDomainRegisterStringW(nvtxDomainHandle_t domain, const wchar_t* text) {
  return nvtxDomainRegisterStringA(domain, to_utf8(text).c_str());
}

void nvtxNameCategoryA(uint32_t category, const char* name) {
  nvtxDomainNameCategoryA(nullptr, category, name);
}
void nvtxNameCategoryW(uint32_t category, const wchar_t* name) {
  nvtxDomainNameCategoryW(nullptr, category, name);
}
void nvtxDomainNameCategoryA(nvtxDomainHandle_t domain, uint32_t category, const char* name) {
  const RegistrationsLock lock;
  domain_of(domain).categories[category] = or_empty(name);
}
void nvtxDomainNameCategoryW(nvtxDomainHandle_t domain, uint32_t category, const wchar_t* name) {
  nvtxDomainNameCategoryA(domain, category, to_utf8(name).c_str());
}

// Many programs pass pthread_self() for Linux's number of the thread.
void nvtxNameOsThreadA(uint32_t thread, const char* name) {
  const bool is_own_pthread = thread == static_cast<uint32_t>(pthread_self());
  annotations::name_thread(is_own_pthread ? gettid() : static_cast<int>(thread), name);
}
void nvtxNameOsThreadW(uint32_t thread, const wchar_t* name) {
  nvtxNameOsThreadA(thread, to_utf8(name).c_str());
}

// The name goes into the timeline at once, so the handle holds nothing, and only has to differ from null.
nvtxResourceHandle_t nvtxDomainResourceCreate(nvtxDomainHandle_t domain, nvtxResourceAttributes_t* resource) {
  if (resource == nullptr) return nullptr;
  const MessageText name(resource->messageType, resource->message);
  const std::uint64_t handle = resource->identifier.ullValue;
  if (resource->identifierType == NVTX_RESOURCE_TYPE_GENERIC_THREAD_NATIVE) {
    nvtxNameOsThreadA(static_cast<uint32_t>(handle), name.c_str());
  } else {
    annotations::name_resource(kind_of_resource(resource->identifierType), handle, name.c_str());
  }
  return reinterpret_cast<nvtxResourceHandle_t>(&domain_of(domain));
}
void nvtxDomainResourceDestroy(nvtxResourceHandle_t) {}

#define POLYGPU_NVTX_NAMES(function, Handle, kind)                    \
  void function##A(Handle handle, const char* name) {                 \
    annotations::name_resource(kind, number_of_handle(handle), name); \
  }                                                                   \
  void function##W(Handle handle, const wchar_t* name) { function##A(handle, to_utf8(name).c_str()); }

POLYGPU_NVTX_NAMES(nvtxNameCuDevice, int, "device")
POLYGPU_NVTX_NAMES(nvtxNameCuContext, CUctx_st*, "context")
POLYGPU_NVTX_NAMES(nvtxNameCuStream, CUstream_st*, "stream")
POLYGPU_NVTX_NAMES(nvtxNameCuEvent, CUevent_st*, "event")
POLYGPU_NVTX_NAMES(nvtxNameCudaDevice, int, "device")
POLYGPU_NVTX_NAMES(nvtxNameCudaStream, CUstream_st*, "stream")
POLYGPU_NVTX_NAMES(nvtxNameCudaEvent, CUevent_st*, "event")
