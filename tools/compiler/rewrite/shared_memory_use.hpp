// Which static __shared__ variables a kernel uses. The compiler adds up their sizes, as
// <polygpu/sim/kernel_needs.hpp> says.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "compiler/source/outline.hpp"

namespace polygpu::rewrite {

/// The declaration that follows that of the variable `name`, and makes its size known.
std::string shared_size_note(const source::Code& code, const source::Outline& outline, source::Index name);
/// Another, for a plain thread_local, with which POLYGPU_SIM=fill=zero clears it for each block.
std::string shared_clearing_note(const source::Code& code, const source::Outline& outline,
                                 source::Index name);

/// Follows a file's kernels into the functions that they call, by name. A GPU's compiler gives no memory to a
/// variable that is never used, and a right program must not be refused. So it leaves out what is in doubt:
/// overloaded functions, and branches whose condition may be a constant. It borrows the code and the outline.
class SharedMemoryUse {
 public:
  SharedMemoryUse(const source::Code& code, const source::Outline& outline);

  /// The types that stand for the variables.
  [[nodiscard]] std::vector<std::string> of(const source::Function& kernel);

 private:
  /// What one function uses itself.
  struct Uses {
    std::set<source::Index> variables;  ///< By the name in the declaration.
    std::set<const source::Function*> callees;
  };

  const Uses& uses_of(const source::Function& function);
  [[nodiscard]] std::optional<source::Index> variable_named(source::Index word,
                                                            const source::Function& function) const;

  const source::Code& code_;
  const source::Outline& outline_;
  std::multimap<std::string_view, source::Index> variables_;
  std::multimap<std::string_view, const source::Function*> functions_;
  std::map<const source::Function*, Uses> uses_;
};

}  // namespace polygpu::rewrite
