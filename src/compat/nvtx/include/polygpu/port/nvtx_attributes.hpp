// The values of NVTX's C++ API: domains, and what a mark or a range may carry. Only nvtx_ranges.hpp includes
// it.
#pragma once

#include <polygpu/port/nvtx.h>

#include <string>

namespace nvtx3 {
inline namespace v1 {
// Other files of a program may use their own copy of NVTX, whose symbols the linker must not take for ours.
inline namespace on_polygpu {

/// `Tag` is a type with a static member `name`, or `global` for the default domain.
class domain {
 public:
  struct global {};

  template <class Tag = global>
  static const domain& get() noexcept {
    static const domain made(create(static_cast<const Tag*>(nullptr)));
    return made;
  }

  domain(const domain&) = delete;
  domain& operator=(const domain&) = delete;
  operator nvtxDomainHandle_t() const noexcept { return handle_; }

 private:
  explicit domain(nvtxDomainHandle_t handle) noexcept : handle_(handle) {}

  template <class Tag>
  static nvtxDomainHandle_t create(const Tag*) {
    return create_named(Tag::name);
  }
  static nvtxDomainHandle_t create(const global*) { return nullptr; }
  static nvtxDomainHandle_t create_named(const char* name) { return nvtxDomainCreateA(name); }
  static nvtxDomainHandle_t create_named(const wchar_t* name) { return nvtxDomainCreateW(name); }

  nvtxDomainHandle_t handle_;
};

struct rgb {
  using component_type = uint8_t;
  constexpr rgb(uint8_t r, uint8_t g, uint8_t b) noexcept : red(r), green(g), blue(b) {}
  uint8_t red, green, blue;
};

struct argb final : rgb {
  constexpr argb(uint8_t a, uint8_t r, uint8_t g, uint8_t b) noexcept : rgb(r, g, b), alpha(a) {}
  uint8_t alpha;
};

class color {
 public:
  using value_type = uint32_t;
  constexpr explicit color(uint32_t packed) noexcept : packed_(packed) {}
  constexpr color(argb parts) noexcept
      : packed_(uint32_t{parts.alpha} << 24 | uint32_t{parts.red} << 16 | uint32_t{parts.green} << 8 |
                parts.blue) {}
  constexpr color(rgb parts) noexcept : color(argb(UINT8_MAX, parts.red, parts.green, parts.blue)) {}

  constexpr uint32_t get_value() const noexcept { return packed_; }
  constexpr nvtxColorType_t get_type() const noexcept { return NVTX_COLOR_ARGB; }

 private:
  uint32_t packed_;
};

class category {
 public:
  using id_type = uint32_t;
  constexpr explicit category(uint32_t number) noexcept : number_(number) {}
  constexpr uint32_t get_id() const noexcept { return number_; }

 private:
  uint32_t number_;
};

template <class Domain = domain::global>
class named_category_in final : public category {
 public:
  named_category_in(uint32_t number, const char* name) noexcept : category(number) {
    nvtxDomainNameCategoryA(domain::get<Domain>(), number, name);
  }
  named_category_in(uint32_t number, const wchar_t* name) noexcept : category(number) {
    nvtxDomainNameCategoryW(domain::get<Domain>(), number, name);
  }

  /// `Tag` has the static members `id` and `name`.
  template <class Tag>
  static const named_category_in& get() noexcept {
    static const named_category_in made(Tag::id, Tag::name);
    return made;
  }
};
using named_category = named_category_in<>;

template <class Domain = domain::global>
class registered_string_in {
 public:
  explicit registered_string_in(const char* text) noexcept
      : handle_(nvtxDomainRegisterStringA(domain::get<Domain>(), text)) {}
  explicit registered_string_in(const wchar_t* text) noexcept
      : handle_(nvtxDomainRegisterStringW(domain::get<Domain>(), text)) {}
  template <class Character>
  explicit registered_string_in(const std::basic_string<Character>& text) noexcept
      : registered_string_in(text.c_str()) {}

  /// `Tag` has a static member `message`.
  template <class Tag>
  static const registered_string_in& get() noexcept {
    static const registered_string_in made(Tag::message);
    return made;
  }

  nvtxStringHandle_t get_handle() const noexcept { return handle_; }

 private:
  nvtxStringHandle_t handle_;
};
using registered_string = registered_string_in<>;

/// It points to its text, so it refuses a temporary string.
class message {
 public:
  using value_type = nvtxMessageValue_t;
  constexpr message(nvtxMessageType_t type, value_type value) noexcept : type_(type), value_(value) {}
  constexpr message(const char* text) noexcept : message(NVTX_MESSAGE_TYPE_ASCII, {text}) {}
  constexpr message(const wchar_t* text) noexcept : type_(NVTX_MESSAGE_TYPE_UNICODE) {
    value_.unicode = text;
  }
  constexpr message(nvtxStringHandle_t text) noexcept : type_(NVTX_MESSAGE_TYPE_REGISTERED) {
    value_.registered = text;
  }
  template <class Domain>
  message(const registered_string_in<Domain>& text) noexcept : message(text.get_handle()) {}
  message(const std::string& text) noexcept : message(text.c_str()) {}
  message(const std::wstring& text) noexcept : message(text.c_str()) {}
  message(std::string&&) = delete;
  message(std::wstring&&) = delete;

  constexpr value_type get_value() const noexcept { return value_; }
  constexpr nvtxMessageType_t get_type() const noexcept { return type_; }

 private:
  nvtxMessageType_t type_;
  value_type value_{};
};

class payload {
 public:
  using value_type = nvtxEventAttributes_t::payload_t;
  constexpr payload(nvtxPayloadType_t type, value_type value) noexcept : type_(type), value_(value) {}
  constexpr explicit payload(uint64_t number) noexcept
      : payload(NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, {number}) {}
  constexpr explicit payload(int64_t number) noexcept : type_(NVTX_PAYLOAD_TYPE_INT64) {
    value_.llValue = number;
  }
  constexpr explicit payload(uint32_t number) noexcept : type_(NVTX_PAYLOAD_TYPE_UNSIGNED_INT32) {
    value_.uiValue = number;
  }
  constexpr explicit payload(int32_t number) noexcept : type_(NVTX_PAYLOAD_TYPE_INT32) {
    value_.iValue = number;
  }
  constexpr explicit payload(double number) noexcept : type_(NVTX_PAYLOAD_TYPE_DOUBLE) {
    value_.dValue = number;
  }
  constexpr explicit payload(float number) noexcept : type_(NVTX_PAYLOAD_TYPE_FLOAT) {
    value_.fValue = number;
  }

  constexpr value_type get_value() const noexcept { return value_; }
  constexpr nvtxPayloadType_t get_type() const noexcept { return type_; }

 private:
  nvtxPayloadType_t type_;
  value_type value_{};
};

/// Made from a category, a color, a payload and a message, in any order. Of two of a kind, the first counts.
class event_attributes {
 public:
  using value_type = nvtxEventAttributes_t;

  constexpr event_attributes() noexcept {
    event_.version = NVTX_VERSION;
    event_.size = sizeof event_;
  }
  template <class First, class... Rest>
  constexpr explicit event_attributes(const First& first, const Rest&... rest) noexcept
      : event_attributes(rest...) {
    set(first);
  }

  constexpr const value_type* get() const noexcept { return &event_; }

 private:
  constexpr void set(const category& given) { event_.category = given.get_id(); }
  constexpr void set(const color& given) {
    event_.colorType = given.get_type();
    event_.color = given.get_value();
  }
  constexpr void set(const payload& given) {
    event_.payloadType = given.get_type();
    event_.payload = given.get_value();
  }
  constexpr void set(const message& given) {
    event_.messageType = given.get_type();
    event_.message = given.get_value();
  }

  value_type event_{};
};

}  // namespace on_polygpu
}  // namespace v1
}  // namespace nvtx3
