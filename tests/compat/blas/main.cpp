// Usage: ported-blas compare RECORD | record | MISTAKE
//
// Holds what each routine does against a record of what cuBLAS did on a GPU, or prints such a record.
#include <cmath>
#include <cstdio>
#include <fstream>
#include <map>

#include "outcomes.hpp"

namespace {

constexpr double tolerance = 2e-6;

void print(const char* prefix, const Outcome& outcome) {
  std::printf("%s%s %s %.9g %.9g\n", prefix, outcome.name.c_str(), outcome.statuses.c_str(), outcome.digest,
              outcome.magnitude);
}

bool agree(const Outcome& ours, const Outcome& recorded) {
  const auto is_near = [&](double one, double other) {
    return std::abs(one - other) <= tolerance * recorded.magnitude;
  };
  return ours.statuses == recorded.statuses && is_near(ours.digest, recorded.digest) &&
         is_near(ours.magnitude, recorded.magnitude);
}

}  // namespace

int main(int count, char** arguments) {
  const std::string mode = count > 1 ? arguments[1] : "record";
  if (mode != "record" && mode != "compare") return make_mistake(mode);
  BLAS(LtHandle_t) handle = nullptr;
  if (BLAS(LtCreate)(&handle) != BLAS_CONSTANT(STATUS_SUCCESS)) return 77;
  BLAS(LtDestroy)(handle);

  std::vector<Outcome> outcomes = try_routines();
  for (Outcome& outcome : try_lt_products()) outcomes.push_back(std::move(outcome));
  if (count < 3) {
    for (const Outcome& outcome : outcomes) print("", outcome);
    return 0;
  }

  std::map<std::string, Outcome> record;
  std::ifstream file(arguments[2]);
  for (Outcome line; file >> line.name >> line.statuses >> line.digest >> line.magnitude;)
    record[line.name] = line;
  int differences = 0;
  for (const Outcome& outcome : outcomes) {
    if (agree(outcome, record[outcome.name])) continue;
    print("here:     ", outcome);
    print("recorded: ", record[outcome.name]);
    ++differences;
  }
  std::printf("%d of %zu differ\n", differences, outcomes.size());
  return differences == 0 && outcomes.size() == record.size() ? 0 : 1;
}
