#include "common/shared_library.hpp"
#include "seam/collectives.hpp"
#include "vendor.hpp"

namespace polygpu::backend::nccl {
namespace {

// NCCL 2.10.0, as ncclGetVersion writes it: the first with averages and bfloat16.
constexpr int oldest_version = 2'10'00;

Library load_collectives_library() {
  const std::string soname = vendor::collectives_file;
  const SharedLibrary file({soname, POLYGPU_VENDOR_LIBRARY_DIR "/" + soname});
  Library loaded{vendor::collectives_name};
  bool is_complete = true;
#define POLYGPU_NCCL_FIND(ours, theirs, result, parameters) \
  loaded.ours = file.find<result parameters>(#theirs);      \
  is_complete = is_complete && loaded.ours != nullptr;
  POLYGPU_NCCL_FUNCTIONS(POLYGPU_NCCL_FIND)

  int version = 0;
  if (!is_complete) {
    loaded.problem = "its shared library was not found";
  } else if (loaded.get_version(&version) != Result::success || version < oldest_version) {
    loaded.problem = "it is older than 2.10";
  }
  return loaded;
}

}  // namespace

const Library& library() {
  static const Library loaded = load_collectives_library();
  return loaded;
}

}  // namespace polygpu::backend::nccl
