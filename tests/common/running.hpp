// For the tests of programs.
#pragma once

#include <nlohmann/json.hpp>

#include "support.hpp"

namespace test {

using Json = nlohmann::json;

inline Json json_of(const Finished& finished) {
  INFO(finished.err);
  REQUIRE(finished.status == 0);
  return Json::parse(finished.out);
}

inline void check_refusal(const std::string& command, int status, const std::string& cause) {
  const Finished finished = run(command);
  CAPTURE(command, finished.err);
  CHECK(finished.status == status);
  CHECK(contains(finished.err, cause));
}

}  // namespace test
