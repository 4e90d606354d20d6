#pragma once

#include <nlohmann/json.hpp>

#include <cstdio>

using Json = nlohmann::ordered_json;

inline void print_json(const Json& json, std::FILE* to = stdout) {
  std::fprintf(to, "%s\n", json.dump(2, ' ', false, Json::error_handler_t::replace).c_str());
}
