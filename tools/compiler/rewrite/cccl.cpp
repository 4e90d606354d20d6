#include "compiler/rewrite/cccl.hpp"

namespace polygpu::rewrite {
namespace {

using namespace polygpu::source;

/// CCCL knows no other width.
void use_warps_of_32(const Code& code, Edits& edits) {
  for (Index index = 0; index < code.size(); ++index) {
    const bool is_warp_function =
        code[index].text.starts_with("__") &&
        is_any_of(code[index],
                  {"__activemask", "__syncwarp", "__ballot_sync", "__any_sync", "__all_sync",
                   "__match_any_sync", "__match_all_sync", "__shfl_sync", "__shfl_up_sync",
                   "__shfl_down_sync", "__shfl_xor_sync", "__reduce_add_sync", "__reduce_min_sync",
                   "__reduce_max_sync", "__reduce_and_sync", "__reduce_or_sync", "__reduce_xor_sync"});
    if (is_warp_function && is_from_cccl(code.place(index))) edits.insert_after(index, "_of_32");
  }
}

/// Every wait of libcu++ goes through one loop. That reads the clock even if it has no time limit, and so
/// would never be taken for a deadlock.
void mark_endless_wait(const Code& code, const Function& function, Edits& edits) {
  const bool is_that_loop = function.name && code[function.name->last].text.ends_with("_poll_with_backoff") &&
                            code.has(function.parameters, "__max");
  if (!is_that_loop) return;
  for (Index at = function.body.first; at < function.body.last; ++at) {
    if (!code.reads(at, {"__elapsed", "="})) continue;
    while (at < function.body.last && code[at] != ";") at = code.next(at);
    edits.insert_between(at, " if (__max.count() == 0) ::polygpu::port::note_no_time_limit();");
  }
}

}  // namespace

bool is_header_of_cccl(std::string_view path) {
  // A checkout of CCCL keeps its own programs in the same folders, and polygpu its forwarders.
  if (has_any_of(path, {"/cub/examples/", "/cub/test/", "/thrust/examples/", "/thrust/testing/",
                        "/polygpu/dialects/"}))
    return false;
  const std::string_view name = path.substr(path.rfind('/') + 1);
  if (name.find('.') == name.npos) return has_any_of(path, {"/cuda/"}) && !has_any_of(path, {"/c++/"});
  const bool is_header = name.ends_with(".h") || name.ends_with(".cuh") || name.ends_with(".inl");
  return is_header && has_any_of(path, {"/cub/", "/thrust/", "/cuda/std/", "/cuda/__"});
}

bool is_from_cccl(const Place& place) {
  return place.file.size() > 2 && is_header_of_cccl(place.file.substr(1, place.file.size() - 2));
}

bool names_cccl(std::string_view text) {
  return has_any_of(text, {"/cuda/std/detail/__config", "/cuda/__cccl_config", "/thrust/detail/config.h",
                           "/cub/util_arch.cuh", "/nv/target"});
}

void adapt_cccl(const Code& code, const Outline& outline, Edits& edits) {
  use_warps_of_32(code, edits);
  for (const Function& function : outline.functions) mark_endless_wait(code, function, edits);
}

}  // namespace polygpu::rewrite
