#pragma once

#include <nlohmann/json.hpp>

#include <cstdio>
#include <string>

using Json = nlohmann::ordered_json;

/// On one line. Bytes that are not UTF-8, as a device's name may have, are replaced and throw nothing.
inline std::string json_line(const Json& json) {
  return json.dump(/*indent=*/-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

/// The same, indented over several lines.
inline void print_json(const Json& json, std::FILE* to = stdout) {
  const std::string text =
      json.dump(/*indent=*/2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
  std::fprintf(to, "%s\n", text.c_str());
}
