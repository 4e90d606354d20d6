#include "names.hpp"

#include <set>
#include <vector>

namespace port {
namespace {

/// An empty `cuda` or `hip` is a name that the dialect lacks; a row with a title starts a section.
struct NameRow {
  std::string title;
  std::string cuda{};
  std::string hip{};
};

void add_blas_rows(std::vector<NameRow>& rows) {
  const auto add = [&](const std::string& name) { rows.push_back({"", "cublas" + name, "hipblas" + name}); };
  rows.push_back({"BLAS"});
  for (const std::string type : {"Handle", "Status", "Operation", "FillMode", "DiagType", "SideMode",
                                 "ComputeType", "GemmAlgo", "Math", "PointerMode", "AtomicsMode"})
    add(type + "_t");
#define PG_SETTING(name, parameters) add(#name);
#include <polygpu/port/blas_settings.inc>
  for (const std::string copy : {"SetMatrix", "GetMatrix", "SetVector", "GetVector"}) {
    add(copy);
    add(copy + "Async");
  }
#define PG_ROUTINE(types, family, name, parameters, arguments) add(#name);
#include <polygpu/port/blas_routines.inc>
  rows.insert(rows.end(), {{"", "cublasGetStatusName", "hipblasStatusToString"},
                           {"", "cublasGetStatusString", ""},
                           {"", "cudaDataType", "hipDataType"},
                           {"", "cudaDataType_t", "hipblasDatatype_t"},
                           {"", "", "hipblasHalf"}});
}

using Names = std::set<std::string, std::less<>>;

/// Those that the table leaves to other pages of the manual.
Names names_beyond_table() {
  Names names{
#include "our_words.inc"
  };
  names.insert("__noinline__");  // The compilers know it without a header.
  const auto add = [&](const std::string& name) { names.insert({"cublas" + name, "hipblas" + name}); };
#define PG_SETTING(name, parameters) PG_IF_CLASSIC(names.insert("cublas" #name "_v2");)
#include <polygpu/port/blas_settings.inc>
#define PG_ROUTINE(types, family, name, parameters, arguments) \
  PG_IF_CLASSIC(names.insert("cublas" #name "_v2");)
#include <polygpu/port/blas_routines.inc>
#define PG_LT_CALL(name, parameters) add(#name);
#include <polygpu/port/blas_lt_calls.inc>
  for (const std::string descriptor : {"MatrixLayout", "MatmulDesc", "MatmulPreference"})
    add("Lt" + descriptor + "Opaque_t");
  for (const std::string type : {"Handle", "MatrixLayout", "MatrixLayoutAttribute", "MatmulDesc",
                                 "MatmulDescAttributes", "MatmulPreference", "MatmulPreferenceAttributes",
                                 "MatmulAlgo", "MatmulHeuristicResult", "Order", "PointerMode", "Epilogue"})
    add("Lt" + type + "_t");
  return names;
}

std::vector<NameRow> read_name_rows() {
  std::vector<NameRow> rows;
#define PG_NAMES(cuda_name, hip_name) rows.push_back({"", "cuda" #cuda_name, "hip" #hip_name});
#define PG_SECTION(title) rows.push_back({title});
#define PG_TYPE PG_NAMES
#define PG_ENUM PG_NAMES
#define PG_BY_HAND PG_NAMES
#define PG_ENUMERATOR(cuda_name, hip_name, ...) PG_NAMES(cuda_name, hip_name)
#define PG_FLAG PG_ENUMERATOR
#define PG_ERROR PG_ENUMERATOR
#define PG_ATTRIBUTE PG_ENUMERATOR
#define PG_CALL PG_ENUMERATOR
#define PG_CUDA_ONLY(...) __VA_ARGS__ rows.back().hip.clear();
#define PG_HIP_ONLY(...) __VA_ARGS__ rows.back().cuda.clear();
#include <polygpu/backend/names.inc>
#undef PG_NAMES
  rows.push_back({"The driver API"});
#define POLYGPU_DRIVER_CALL(name, parameters) rows.push_back({"", #name});
#include <polygpu/port/driver_calls.inc>
  add_blas_rows(rows);
  return rows;
}

}  // namespace

bool is_declared_by_us(std::string_view word) {
  static const auto names = [] {
    Names known = names_beyond_table();
    for (const NameRow& row : read_name_rows()) known.insert({row.cuda, row.hip});
    return known;
  }();
  return names.contains(word);
}

std::string table_of_names() {
  std::string page =
      "# The names that carry over\n\n`polygpu-port --names` prints this page. [porting.md](porting.md) is "
      "the guide, and [libraries.md](libraries.md) has the libraries other than BLAS.\n";
  const auto cell = [](const std::string& name) { return name.empty() ? name : '`' + name + '`'; };
  for (const NameRow& row : read_name_rows()) {
    if (row.title.empty()) {
      page += "| " + cell(row.cuda) + " | " + cell(row.hip) + " |\n";
    } else {
      page += "\n## " + row.title + "\n\n| CUDA | HIP |\n|---|---|\n";
    }
  }
  return page;
}

}  // namespace port
