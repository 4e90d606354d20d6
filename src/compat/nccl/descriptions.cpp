#include "compat/nccl/descriptions.hpp"

#include <array>

#include "common/text.hpp"

namespace polygpu::port::nccl {
namespace {

struct TypeFacts {
  const char* name;
  std::size_t bytes;
};

/// In the order of ncclDataType_t.
constexpr std::array<TypeFacts, ncclNumTypes> type_facts{{{"int8", 1},
                                                          {"uint8", 1},
                                                          {"int32", 4},
                                                          {"uint32", 4},
                                                          {"int64", 8},
                                                          {"uint64", 8},
                                                          {"float16", 2},
                                                          {"float32", 4},
                                                          {"float64", 8},
                                                          {"bfloat16", 2},
                                                          {"float8e4m3", 1},
                                                          {"float8e5m2", 1}}};

const TypeFacts& facts_of(ncclDataType_t type) { return type_facts.at(static_cast<std::size_t>(type)); }

}  // namespace

std::size_t Description::bytes() const { return count * facts_of(type).bytes; }

const char* name_of(Routine routine) {
  constexpr std::array names{"ncclAllReduce", "ncclReduce", "ncclReduceScatter", "ncclAllGather",
                             "ncclBroadcast", "ncclSend",   "ncclRecv"};
  return names.at(static_cast<std::size_t>(routine));
}

std::string to_text(const Description& call) {
  constexpr std::array op_names{"sum", "product", "max", "min", "average", "premultiplied sum"};
  std::string words = text::concat(name_of(call.routine), '(', call.count, ' ', facts_of(call.type).name);
  if (call.reduces()) words += text::concat(", ", op_names.at(static_cast<std::size_t>(call.op)));
  if (call.has_root()) words += text::concat(", root ", call.root);
  if (!call.is_collective()) words += text::concat(", peer ", call.root);
  return words + ')';
}

bool match(const Description& one, const Description& other) {
  if (one.bytes() != other.bytes()) return false;
  if (!one.is_collective()) return true;
  if (one.routine != other.routine || one.root != other.root) return false;
  return !one.reduces() || (one.type == other.type && one.op == other.op);
}

}  // namespace polygpu::port::nccl
