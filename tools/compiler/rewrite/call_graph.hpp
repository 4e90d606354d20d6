// Which device code may call which. It goes by names alone, so it takes functions of one name for one.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "compiler/source/outline.hpp"

namespace polygpu::rewrite {

/// CCCL has kernels, and so counts as a part of the program.
enum class Author : std::uint8_t { program, polygpu, standard_library };
Author author_of(const source::Code& code, source::Index index);

/// A function or a lambda that may run in a kernel.
struct Routine {
  enum class Kind : std::uint8_t {
    kernel,
    named,
    object,    ///< A lambda or an operator(), which is called through a variable.
    implicit,  ///< Another operator, a constructor or a destructor, whose calls do not show.
  };

  Kind kind;
  Author author;
  std::string_view name;
  source::Span whole;
  source::Span body;
};

/// What a `(` may call.
enum class Callee : std::uint8_t {
  nothing,             ///< It is no call, or one of a function that is defined here or is a library's.
  template_parameter,  ///< What a template was given, and so is defined in this file.
  variable,
  unknown,  ///< Perhaps a function of another file.
};

/// Owns the routines of one file, and who mentions whom. It borrows the code, and never changes once it is
/// made.
class CallGraph {
 public:
  CallGraph(const source::Code& code, const source::Outline& outline);

  [[nodiscard]] const source::Code& code() const noexcept { return code_; }
  /// In the order of the text.
  [[nodiscard]] const std::vector<Routine>& routines() const noexcept { return routines_; }
  [[nodiscard]] bool is_body_of_routine(source::Index brace) const { return bodies_.contains(brace); }
  [[nodiscard]] bool is_in_routine(source::Index index) const {
    return is_covered_[static_cast<std::size_t>(index)];
  }
  [[nodiscard]] Callee callee_at(source::Index parenthesis) const;
  /// Whether the word may stand for a routine. Many a variable has the name of a function of polygpu's.
  [[nodiscard]] bool mentions_routine(source::Index index) const;
  /// The routines that mention one of that name.
  [[nodiscard]] const std::vector<const Routine*>& users_of(std::string_view name) const;

 private:
  void add_marked(const source::Function& function);
  void add_lambdas_within(source::Span span, Author author);
  void add_unmarked_and_library_names();
  void add(const Routine& routine);
  void classify_calls(const Routine& routine);

  const source::Code& code_;
  std::vector<Routine> routines_;
  std::unordered_set<source::Index> bodies_;
  std::vector<bool> is_covered_;  ///< By token: it is part of a routine.
  std::unordered_set<std::string_view> program_names_, library_names_;
  std::unordered_map<source::Index, Callee> callees_;
  std::unordered_map<std::string_view, std::vector<const Routine*>> users_;
};

/// The code that may do a certain thing, by itself or through any chain of calls. It borrows the graph.
class Effect {
 public:
  /// Whether the token does the thing itself.
  using IsSource = std::function<bool(source::Index)>;

  /// `suspect` is the best known kind of callee that is assumed to do it: with `unknown`, only that kind.
  Effect(const CallGraph& graph, IsSource is_source, Callee suspect);

  [[nodiscard]] bool is_at(source::Index index) const;
  [[nodiscard]] bool is_in(source::Span span) const;
  /// Whether the program has it in code whose calls do not show.
  [[nodiscard]] bool is_implicit() const noexcept { return is_implicit_; }

 private:
  void spread_from(const Routine& routine);

  const CallGraph& graph_;
  IsSource is_source_;
  Callee suspect_;
  std::unordered_set<std::string_view> names_;
  bool is_in_object_ = false;
  bool is_implicit_ = false;
};

}  // namespace polygpu::rewrite
