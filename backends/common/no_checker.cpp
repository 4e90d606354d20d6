#include <polygpu/checker.hpp>

namespace polygpu::checker {

bool is_enabled() noexcept { return false; }
std::vector<Report> take_reports() { return {}; }
std::vector<Leak> leaks() { return {}; }

}  // namespace polygpu::checker
