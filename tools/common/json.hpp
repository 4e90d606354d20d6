#pragma once

#include <nlohmann/json.hpp>

#include <cstdio>
#include <optional>
#include <string>

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// Absent if the field is missing or null.
template <class T>
std::optional<T> optional_field(const Json& object, const char* name) {
  if (!object.contains(name) || object.at(name).is_null()) return std::nullopt;
  return object.at(name).get<T>();
}

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// On one line. Bytes that are not UTF-8, as a device's name may have, are replaced and throw nothing.
inline std::string json_line(const Json& json) {
  return json.dump(/*indent=*/-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

/// The same, indented over several lines, and with the last one ended.
inline std::string json_page(const Json& json) {
  return json.dump(/*indent=*/2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + '\n';
}

inline void print_json(const Json& json, std::FILE* to = stdout) { std::fputs(json_page(json).c_str(), to); }
