#include "compiler/rewrite/device_bounds.hpp"

#include <map>
#include <unordered_set>

#include "compiler/rewrite/kernel_head.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;
using Words = std::unordered_set<std::string_view>;

std::vector<const Function*> named_kernels_of(const Outline& outline) {
  std::vector<const Function*> kernels;
  for (const auto* functions : {&outline.functions, &outline.kernel_prototypes}) {
    for (const Function& function : *functions) {
      if (function.side == Function::Side::kernel && function.name) kernels.push_back(&function);
    }
  }
  return kernels;
}

/// Calls visit(tokens, text) for each line.
template <class Visit>
void for_each_line(const Code& code, Visit visit) {
  for (Index first = 0, last = 0; first < code.size(); first = ++last) {
    while (last + 1 < code.size() && code[last + 1].line == code[first].line) ++last;
    visit(Span{first, last}, std::string_view(code[first].text.begin(), code[last].text.end()));
  }
}

/// For each token, whether the other pass lacks its line. The bodies of device functions do not count, since
/// they are the device's own.
std::vector<bool> differing_tokens(OutlinedCode pass, const Code& other) {
  Words other_lines;
  for_each_line(other, [&](Span, std::string_view text) { other_lines.insert(text); });
  std::vector<bool> differs(static_cast<std::size_t>(pass.code.size()));
  const auto mark = [&](Span span, bool state) {
    std::fill(differs.begin() + span.first, differs.begin() + span.last + 1, state);
  };
  for_each_line(pass.code,
                [&](Span tokens, std::string_view text) { mark(tokens, !other_lines.contains(text)); });
  for (const Function& function : pass.outline.functions) {
    if (function.side != Function::Side::both) mark(function.body, false);
  }
  return differs;
}

/// The last token of the initializer, class or function that the word is defined by here, if any.
std::optional<Index> end_of_definition(const Code& code, Index word) {
  if (!code[word].is_word() || code[word - 1] == "namespace") return std::nullopt;
  Index at = word + 1;
  if (code[at] == "=" && code[at + 1] != "=") {
    while (at < code.size() && code[at] != ";" && code.partner(at) >= at) at = code.next(at);
    return at - 1;
  }
  if (code[at] == "(") at = code.next(at);
  while (is_any_of(code[at], {"const", "noexcept"})) ++at;
  return code[at] == "{" ? std::optional(code.partner(at)) : std::nullopt;
}

/// Adds the names whose definitions differ between the passes, or use a name whose definition does.
void add_differing_names(OutlinedCode pass, const Code& other, Words& names) {
  const std::vector<bool> differs = differing_tokens(pass, other);
  for (Index word = 0; word < pass.code.size(); ++word) {
    const Index last = end_of_definition(pass.code, word).value_or(-1);
    for (Index index = word; index <= last; ++index) {
      if (!differs[static_cast<std::size_t>(index)] && !names.contains(pass.code[index].text)) continue;
      names.insert(pass.code[word].text);
      break;
    }
  }
}

/// Where the kernel's name stands, and that name.
std::string kernel_key(const Code& code, Span name) {
  return code.place(name.first).marker() + code.spelling(name);
}

}  // namespace

void take_device_bounds(OutlinedCode host, OutlinedCode device, Edits& host_edits) {
  std::multimap<std::string, std::optional<Span>> device_bounds;
  for (const Function* kernel : named_kernels_of(device.outline))
    device_bounds.emplace(kernel_key(device.code, kernel->name.value_or(kernel->head)),
                          launch_bounds_of(device.code, *kernel));

  Words differing_names;
  if (std::ranges::any_of(device_bounds, [](const auto& entry) { return entry.second.has_value(); })) {
    add_differing_names(device, host.code, differing_names);
    add_differing_names(host, device.code, differing_names);
  }
  const auto is_same_on_host = [&](Span bounds) {
    for (Index index = bounds.first + 1; index <= bounds.last; ++index) {
      if (differing_names.contains(device.code[index].text)) return false;
    }
    return true;
  };

  for (const Function* kernel : named_kernels_of(host.outline)) {
    if (const auto own = launch_bounds_of(host.code, *kernel)) host_edits.erase(*own);
    // One macro may define several kernels of a name on a line. They are taken in turn.
    const Span name = kernel->name.value_or(kernel->head);
    const std::string key = kernel_key(host.code, name);
    const auto counterpart = device_bounds.lower_bound(key);
    if (counterpart == device_bounds.end() || counterpart->first != key) continue;
    const std::optional<Span> bounds = device_bounds.extract(counterpart).mapped();
    if (bounds && is_same_on_host(*bounds))
      host_edits.insert_before(name.first, device.code.spelling(*bounds) + ' ');
  }
}

}  // namespace polygpu::rewrite
