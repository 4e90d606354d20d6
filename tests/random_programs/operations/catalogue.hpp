// The kinds of operation that programs are made of. To add one, write a struct with these members in the file
// of its family, and name it in the list at the end of that file:
//
//   static Kind choose(Choices&)     picks its fields at random
//   std::string text() const         says what it does, on one line
//   void run(Executor&) const        makes the calls, and compares what it reads with executor.model
//   void predict(Model&) const       if it writes: does the same to the model. Not called if run() threw
//
// It may also have either of these, which append operations to a script:
//
//   static void add_last_reads(Choices&, Script&)      to read back what a script has left
//   static void add_health_checks(Choices&, Script&)   to show that healthy devices work after a fault
#pragma once

#include <cstddef>
#include <vector>

#include "choices.hpp"
#include "program.hpp"

namespace random_programs {

struct OperationKind {
  using Adder = void (*)(Choices&, Script&);

  std::size_t weight;  ///< How often it is chosen, relative to the other kinds.
  Adder add_one;
  Adder add_last_reads = nullptr;
  Adder add_health_checks = nullptr;
};

template <class Kind>
OperationKind kind(std::size_t weight) {
  OperationKind made{weight,
                     [](Choices& choices, Script& script) { script.emplace_back(Kind::choose(choices)); }};
  if constexpr (requires { &Kind::add_last_reads; }) made.add_last_reads = Kind::add_last_reads;
  if constexpr (requires { &Kind::add_health_checks; }) made.add_health_checks = Kind::add_health_checks;
  return made;
}

/// The kinds of one file, which a script has all or none of.
struct Family {
  std::size_t percent_of_scripts;
  std::vector<OperationKind> kinds;
};

Family algorithm_family();
Family array_family();
Family collective_family();
Family copy_family();
Family field_family();
Family graph_family();
Family launch_family();
Family lifetime_family();
Family matmul_family();
Family pattern_family();
Family wait_family();

inline const std::vector<Family>& catalogue() {
  static const std::vector<Family> all{copy_family(),       launch_family(),  wait_family(),
                                       lifetime_family(),   graph_family(),   array_family(),
                                       collective_family(), pattern_family(), matmul_family(),
                                       algorithm_family(),  field_family()};
  return all;
}

}  // namespace random_programs
