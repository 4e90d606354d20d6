#include "compiler/rewrite/indices.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

/// The words that need threadIdx to name the running thread, or that may switch to another.
bool asks_for_thread(const Token& word) {
  return is_any_of(
      word, {"threadIdx", "hint_spinning", "block_barrier", "grid_barrier", "meet_lanes",
             "meet_present_lanes", "fault", "exit_thread", "cycles", "clock", "printf", "__assert_fail"});
}

std::set<Index> first_words_after(const Code& code, const std::set<Index>& braces) {
  std::set<Index> words;
  for (Index at : braces) {
    while (at < code.size() && !code[at].is_word()) ++at;
    words.insert(at);
  }
  return words;
}

/// Whether the word is the built-in variable, and no member or declaration of the program's.
bool is_built_in_use(const Code& code, Index index) {
  return code[index + 1] == "." && !is_any_of(code[index - 1], {".", "->", "::"});
}

}  // namespace

IndexRewriter::IndexRewriter(const CallGraph& graph, const std::set<Index>& waiting, Edits& edits)
    : graph_(graph),
      code_(graph.code()),
      edits_(edits),
      waiting_(first_words_after(code_, waiting)),
      asking_for_thread_(
          graph, [this](Index index) { return asks_for_thread(code_[index]) || waiting_.contains(index); },
          Callee::variable),
      is_asked_unseen_(asking_for_thread_.is_implicit()) {
  // As in a member's initializer, or in a function that lacks its qualifier.
  for (Index index = 0; index < code_.size() && !is_asked_unseen_; ++index) {
    const std::string_view word = code_[index].text;
    const bool is_device_only = word == "threadIdx" || word.starts_with("__") || word.starts_with("atomic");
    is_asked_unseen_ = is_device_only && word != "__assert_fail" && !graph.is_in_routine(index) &&
                       asking_for_thread_.is_at(index) && author_of(code_, index) == Author::program;
  }
}

std::string IndexRewriter::rewrite(const Function& kernel, bool may_be_independent) {
  const Span whole{kernel.parameters.first, kernel.body.last};
  const auto is_replaceable = [&](std::string_view name) {
    for (Index at = whole.first; at <= whole.last; ++at) {
      if (code_[at] == name && !is_built_in_use(code_, at)) return false;
    }
    return true;
  };
  std::set<std::string_view> names{"threadIdx", "blockIdx", "blockDim"};
  std::erase_if(names, [&](std::string_view name) { return !is_replaceable(name); });

  bool is_independent = may_be_independent && !is_asked_unseen_;
  Index inner_scope_ends = kernel.body.first;  // a lambda or a local class cannot see the argument
  for (Index at = kernel.body.first + 1; at < kernel.body.last; ++at) {
    if (is_any_of(code_[at], {"struct", "class", "union"})) inner_scope_ends = kernel.body.last;
    if (code_[at] == "{" && graph_.is_body_of_routine(at))
      inner_scope_ends = std::max(inner_scope_ends, code_.partner(at));
    if (at > inner_scope_ends && names.contains(code_[at].text)) {
      edits_.replace(at, "polygpu_at." + std::string(code_[at].text));
      is_independent = is_independent && !waiting_.contains(at);
    } else if (asking_for_thread_.is_at(at)) {
      is_independent = false;
    }
  }
  return std::string("[[maybe_unused]] const ::polygpu::sim::") +
         (is_independent ? "IndependentIndices" : "Indices") + " polygpu_at";
}

}  // namespace polygpu::rewrite
