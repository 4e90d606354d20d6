// nvcc and hipcc compile a file twice, and only the device's pass sees __CUDA_ARCH__. Here one program must
// serve both, so the host's text gets the device's function bodies.
#include <map>
#include <set>

#include "compiler/rewrite/cccl.hpp"
#include "compiler/rewrite/device_bounds.hpp"
#include "compiler/rewrite/device_declarations.hpp"
#include "compiler/rewrite/rewrite.hpp"
#include "compiler/source/edits.hpp"
#include "compiler/source/outline.hpp"
#include "compiler/source/parameters.hpp"
#include "compiler/source/scopes.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

/// One pass's text, with its outermost device functions.
struct CompilerPass {
  explicit CompilerPass(std::string_view text) : code(text), outline(outline_of(code)) {
    for (const Function& function : outline.functions) {
      if (functions.empty() || function.head.first > functions.back().body.last)
        functions.push_back(function);
    }
  }

  /// The span's text, behind a line marker for where it came from.
  [[nodiscard]] std::string excerpt(Span span) const {
    return code.place(span.first).marker() + std::string(text_of(span));
  }
  [[nodiscard]] std::string_view text_of(Span span) const {
    return {code[span.first].text.begin(), code[span.last].text.end()};
  }

  Code code;
  Outline outline;
  std::vector<Function> functions;
};

SourceLine source_line_of(const Code& code, Index index) { return code.place(index).source_line(); }

/// Owns both passes, and edits the host's text. A function of the device's pass is matched with the host's
/// that ends on the same source line, or else with one that has the same name and parameters.
class PassMerger {
 public:
  PassMerger(std::string_view host, std::string_view device)
      : host_(host), device_(device), edits_(host_.code) {
    for (const Function& function : host_.functions)
      unmatched_.emplace(source_line_of(host_.code, function.body.last), &function);
    for (Index index = 0; index < host_.code.size(); ++index) {
      if (starts_declaration(host_.code, index))
        declarations_.emplace(source_line_of(host_.code, index), index);
    }
  }

  std::string run() {
    take_device_tunings(host_.code, device_.code, edits_);
    std::vector<Span> settled;
    for (const DeviceDeclarations& declarations : declarations_of_device_alone(host_.code, device_.code)) {
      if (settle(declarations)) settled.push_back(declarations.in_device);
    }
    std::vector<const Function*> device_only;
    for (const Function& function : device_.functions) {
      if (std::ranges::any_of(settled, [&](Span span) { return span.contains(function.body.last); }))
        continue;
      const auto counterpart = unmatched_.lower_bound(source_line_of(device_.code, function.body.last));
      if (counterpart != unmatched_.end() &&
          counterpart->first == source_line_of(device_.code, function.body.last)) {
        merge_bodies(*unmatched_.extract(counterpart).mapped(), function);
      } else {
        device_only.push_back(&function);
      }
    }
    for (const Function* function : device_only) insert_device_only(*function);
    take_device_bounds({host_.code, host_.outline}, {device_.code, device_.outline}, edits_);
    return edits_.apply();
  }

 private:
  static bool starts_declaration(const Code& code, Index index) {
    return is_any_of(code[index - 1], {";", "{", "}"});
  }

  /// False if the host's form stays, and only the bodies of its functions are merged.
  bool settle(const DeviceDeclarations& declarations) {
    const auto& [in_device, follower, in_host] = declarations;
    if (follower) {
      insert_before(*follower, in_device);
      return true;
    }
    if (leave_out(in_device)) return true;
    if (!in_host || is_from_cccl(host_.code.place(in_host->first))) return false;
    const auto is_for_device = [&](std::string_view name) { return is_named_only_on_device(name, *in_host); };
    if (!std::ranges::all_of(names_declared_in(host_.code, *in_host), is_for_device)) return false;
    replace(*in_host, in_device);
    return true;
  }

  [[nodiscard]] bool is_named_only_on_device(std::string_view name, Span declaration) const {
    for (Index at = 0; at < host_.code.size(); ++at) {
      if (host_.code[at] != name || declaration.contains(at)) continue;
      const auto has_it_on_device = [&](const Function& user) {
        return user.side != Function::Side::both && Span{user.head.first, user.body.last}.contains(at);
      };
      if (std::ranges::none_of(host_.outline.functions, has_it_on_device)) return false;
    }
    return true;
  }

  /// Where CCCL has a class for each pass, they do the same in different ways. So the host's serves both.
  bool leave_out(Span declarations) {
    const Code& device = device_.code;
    bool defines_class = false;
    for (Index at = declarations.first; at < declarations.last; ++at)
      defines_class = defines_class || (device[at] == "struct" && device[at + 2] == "{");
    if (!defines_class || !is_from_cccl(device.place(declarations.first))) return false;
    for (Index at = declarations.first; at <= declarations.last; ++at)
      names_left_out_.insert(device[at].text);
    for (Index at = 0; at < host_.code.size(); ++at) names_left_out_.erase(host_.code[at].text);
    return true;
  }

  [[nodiscard]] bool needs_what_is_left_out(Span body) const {
    for (Index at = body.first; at < body.last; ++at) {
      if (names_left_out_.contains(device_.code[at].text)) return is_from_cccl(device_.code.place(at));
    }
    return false;
  }

  /// `follower` may be the end of the host's text.
  void insert_before(Index follower, Span in_device) {
    if (follower == host_.code.size()) return edits_.insert_between(follower - 1, device_.excerpt(in_device));
    edits_.insert_before(follower, device_.excerpt(in_device) + host_.code.place(follower).marker());
  }

  void replace(Span in_host, Span in_device) {
    edits_.remove(in_host);
    edits_.insert_before(in_host.first, device_.excerpt(in_device) + host_.code.place(in_host.last).marker());
  }

  /// A constant expression does not know which side it is for. So a constexpr function has the device's
  /// values if only device code names it. CUB's always have, since they choose a kernel's tuning.
  [[nodiscard]] bool gives_constants_to_device(const Function& function) const {
    const Code& host = host_.code;
    if (!function.name || !host.has(function.head, "constexpr")) return false;
    const Place place = host.place(function.body.first);
    if (is_from_cccl(place)) return place.file.find("/cub/") != std::string_view::npos;
    return is_named_only_on_device(host[function.name->last].text, function.head);
  }

  void merge_bodies(const Function& on_host, const Function& on_device) {
    if (host_.text_of(on_host.body) == device_.text_of(on_device.body) ||
        needs_what_is_left_out(on_device.body))
      return;
    // Even if only a #pragma differs: the host's pass may have one that was never meant to be compiled.
    if (on_host.side != Function::Side::both) return replace(on_host.body, on_device.body);
    if (host_.code.spelling(on_host.body) == device_.code.spelling(on_device.body)) return;
    const std::string constants = gives_constants_to_device(on_host) ? "true" : "";
    edits_.insert_before(on_host.body.first, "{ if (::polygpu::sim::is_device_side(" + constants +
                                                 ")) __device__" + device_.excerpt(on_device.body) +
                                                 host_.code.place(on_host.body.first).marker() + "else ");
    edits_.insert_after(on_host.body.last, "}");
  }

  /// For a function in a preprocessor branch that the host's pass did not take. If the other branch had no
  /// counterpart, it goes before the next declaration that both passes have.
  void insert_device_only(const Function& function) {
    const auto counterpart =
        std::ranges::find(unmatched_, signature_of(device_, function),
                          [&](const auto& entry) { return signature_of(host_, *entry.second); });
    if (counterpart != unmatched_.end()) {
      const Function& on_host = *unmatched_.extract(counterpart).mapped();
      if (on_host.side == Function::Side::both) return merge_bodies(on_host, function);
      // With its head, which may be the only one that names the parameters.
      return replace({on_host.head.first, on_host.body.last}, {function.head.first, function.body.last});
    }
    // Only the host's pass may have left out the qualifiers.
    if (declarations_.contains(source_line_of(device_.code, function.head.first)) || !function.name) return;
    if (is_brought_in_by_using(function.name->last)) return;

    for (Index next = function.body.last + 1; next < device_.code.size(); next = device_.code.next(next)) {
      const auto follower = declarations_.find(source_line_of(device_.code, next));
      if (follower == declarations_.end()) continue;
      return insert_before(follower->second, {function.head.first, function.body.last});
    }
    insert_before(host_.code.size(), {function.head.first, function.body.last});
  }

  /// Whether the host's pass has `using other::name;` where the device's defines that name.
  [[nodiscard]] bool is_brought_in_by_using(Index name) const {
    const Code& host = host_.code;
    for (Index at = 0; at < host.size(); ++at) {
      if (host.reads(at, {"::", device_.code[name].text, ";"}) &&
          host[start_of_clause(host, at)] == "using" && scope_of(host, at) == scope_of(device_.code, name))
        return true;
    }
    return false;
  }

  /// The function's name and the types of its parameters, as they are spelled.
  static std::string signature_of(const CompilerPass& pass, const Function& function) {
    if (!function.name) return pass.code.spelling({function.head.first, function.parameters.last});
    return pass.code.spelling(*function.name) + parameter_types(pass.code, function.parameters);
  }

  CompilerPass host_, device_;
  Edits edits_;
  std::multimap<SourceLine, const Function*> unmatched_;  ///< The host's, by the line that they end on.
  std::set<std::string_view> names_left_out_;
  std::map<SourceLine, Index> declarations_;  ///< The host's first on each line.
};

}  // namespace

std::string with_device_side(std::string_view host, std::string_view device) {
  if (Code(host).size() == 0) return std::string(host);
  return PassMerger(host, device).run();
}

}  // namespace polygpu::rewrite
