// NCCL on all devices, from one thread, from many, and from several processes. It prints the same for any
// number of devices. With an argument it makes that mistake instead.
#include <sys/wait.h>
#include <unistd.h>

#include <polygpu/half.hpp>

#include <algorithm>
#include <atomic>
#include <thread>

#include "ranks.hpp"

namespace {

constexpr int count = 5;

template <class IsRight>
bool on_each(const std::vector<Rank>& ranks, IsRight is_right) {
  return std::ranges::count_if(ranks, is_right) == std::ssize(ranks);
}

/// Small enough that every type holds the sum and the product of a few. An average of them is whole.
float contribution(int rank, int index, int ranks, ncclRedOp_t op) {
  return static_cast<float>(((rank + index) % 3 == 0 ? 2 : 1) * (op == ncclAvg ? ranks : 1));
}

float reduced(int index, int ranks, ncclRedOp_t op) {
  float total = contribution(0, index, ranks, op);
  for (int rank = 1; rank < ranks; ++rank) {
    const float next = contribution(rank, index, ranks, op);
    if (op == ncclProd) total *= next;
    if (op == ncclMax) total = std::max(total, next);
    if (op == ncclMin) total = std::min(total, next);
    if (op == ncclSum || op == ncclAvg) total += next;
  }
  return op == ncclAvg ? total / static_cast<float>(ranks) : total;
}

template <class T>
bool reduces(const std::vector<Rank>& ranks, ncclDataType_t type) {
  return std::ranges::all_of(std::vector{ncclSum, ncclProd, ncclMax, ncclMin, ncclAvg}, [&](ncclRedOp_t op) {
    for_all(ranks, [&](const Rank& rank) {
      rank.give(values_of<T>(count, [&](int i) { return contribution(rank.number, i, rank.size, op); }));
      return ncclAllReduce(rank.in, rank.out, count, type, op, rank.comm, rank.stream);
    });
    return on_each(ranks, [&](const Rank& rank) {
      return std::ranges::equal(rank.result<T>(count),
                                values_of<float>(count, [&](int i) { return reduced(i, rank.size, op); }), {},
                                [](T element) { return static_cast<float>(element); });
    });
  });
}

int labelled(int rank, int index) { return 100 * rank + index; }
int sum_of_labelled(int ranks, int index) { return 50 * ranks * (ranks - 1) + ranks * index; }

void give_labelled(const Rank& rank) {
  rank.give(values_of(count * rank.size, [&](int i) { return labelled(rank.number, i); }));
}

/// Gives each rank labelled values, makes the call, and holds the results against `expected(rank, index)`.
template <class Call, class Expected>
bool gives(const std::vector<Rank>& ranks, int results, Call call, Expected expected) {
  for (const Rank& rank : ranks) {
    give_labelled(rank);
    CHECK(cudaMemsetAsync(rank.out, 0, Rank::buffer_bytes, rank.stream));
  }
  for_all(ranks, call);
  return on_each(ranks, [&](const Rank& rank) {
    return rank.result<int>(results) == values_of(results, [&](int i) { return expected(rank.number, i); });
  });
}

/// Each launch adds the ranks' buffers up in place.
bool replays_graph(const std::vector<Rank>& ranks) {
  constexpr int launches = 3;
  for (const Rank& rank : ranks) {
    rank.give(std::vector{1});
    CHECK(cudaMemcpyAsync(rank.out, rank.in, sizeof(int), cudaMemcpyDeviceToDevice, rank.stream));
    CHECK(cudaStreamSynchronize(rank.stream));
  }
  for (const Rank& rank : ranks) CHECK(cudaStreamBeginCapture(rank.stream, cudaStreamCaptureModeRelaxed));
  for_all(ranks, [](const Rank& rank) {
    return ncclAllReduce(rank.out, rank.out, 1, ncclInt, ncclSum, rank.comm, rank.stream);
  });
  for (const Rank& rank : ranks) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    CHECK(cudaSetDevice(rank.device));
    CHECK(cudaStreamEndCapture(rank.stream, &graph));
    CHECK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    for (int launch = 0; launch < launches; ++launch) CHECK(cudaGraphLaunch(executable, rank.stream));
    CHECK(cudaGraphExecDestroy(executable));
    CHECK(cudaGraphDestroy(graph));
  }
  return on_each(ranks, [](const Rank& rank) {
    return rank.result<int>(1).front() == rank.size * rank.size * rank.size;
  });
}

using Verdicts = std::vector<std::pair<const char*, bool>>;

/// `ranks` are those of the calling thread.
Verdicts try_operations(const std::vector<Rank>& ranks) {
  const int size = ranks.front().size, root = size - 1;
  Verdicts verdicts;
  verdicts.emplace_back(
      "all-reduce",
      std::ranges::min({reduces<std::int8_t>(ranks, ncclInt8), reduces<std::uint8_t>(ranks, ncclUint8),
                        reduces<int>(ranks, ncclInt32), reduces<unsigned>(ranks, ncclUint32),
                        reduces<std::int64_t>(ranks, ncclInt64), reduces<std::uint64_t>(ranks, ncclUint64),
                        reduces<polygpu::Half>(ranks, ncclFloat16),
                        reduces<polygpu::BFloat16>(ranks, ncclBfloat16), reduces<float>(ranks, ncclFloat32),
                        reduces<double>(ranks, ncclFloat64)}));
  verdicts.emplace_back("reduce",
                        gives(
                            ranks, count,
                            [&](const Rank& rank) {
                              return ncclReduce(rank.in, rank.number == root ? rank.out : nullptr, count,
                                                ncclInt, ncclSum, root, rank.comm, rank.stream);
                            },
                            [&](int rank, int i) { return rank == root ? sum_of_labelled(size, i) : 0; }));
  verdicts.emplace_back("reduce-scatter",
                        gives(
                            ranks, count,
                            [](const Rank& rank) {
                              return ncclReduceScatter(rank.in, rank.out, count, ncclInt, ncclSum, rank.comm,
                                                       rank.stream);
                            },
                            [&](int rank, int i) { return sum_of_labelled(size, rank * count + i); }));
  verdicts.emplace_back("all-gather", gives(
                                          ranks, count * size,
                                          [](const Rank& rank) {
                                            return ncclAllGather(rank.in, rank.out, count, ncclInt, rank.comm,
                                                                 rank.stream);
                                          },
                                          [](int, int i) { return labelled(i / count, i % count); }));
  verdicts.emplace_back("broadcast", gives(
                                         ranks, count,
                                         [&](const Rank& rank) {
                                           return ncclBroadcast(rank.in, rank.out, count, ncclInt, root,
                                                                rank.comm, rank.stream);
                                         },
                                         [&](int, int i) { return labelled(root, i); }));
  verdicts.emplace_back(
      "ring",
      gives(
          ranks, count,
          [&](const Rank& rank) {
            CHECK(
                ncclRecv(rank.out, count, ncclInt, (rank.number + size - 1) % size, rank.comm, rank.stream));
            return ncclSend(rank.in, count, ncclInt, (rank.number + 1) % size, rank.comm, rank.stream);
          },
          [&](int rank, int i) { return labelled((rank + size - 1) % size, i); }));
  verdicts.emplace_back(
      "premultiplied",
      gives(
          ranks, count,
          [](const Rank& rank) {
            int factor = rank.number == 0 ? 3 : 0;
            ncclRedOp_t op{};
            CHECK(ncclRedOpCreatePreMulSum(&op, &factor, ncclInt, ncclScalarHostImmediate, rank.comm));
            CHECK(ncclAllReduce(rank.in, rank.out, count, ncclInt, op, rank.comm, rank.stream));
            return ncclRedOpDestroy(op, rank.comm);
          },
          [](int, int i) { return 3 * i; }));
  verdicts.emplace_back("graph", replays_graph(ranks));
  verdicts.emplace_back("RCCL's own", try_rccl_extensions(ranks));
  return verdicts;
}

/// For a rank with a thread or a process of its own. It splits off the even ranks, in reverse.
bool works_alone(const ncclUniqueId& id, int number, int size, int device) {
  ncclComm_t comm = nullptr, part = nullptr;
  CHECK(cudaSetDevice(device));
  CHECK(ncclCommInitRank(&comm, size, id, number));
  const Rank rank(comm);
  bool is_right = std::ranges::all_of(try_operations({rank}), &Verdicts::value_type::second);

  give_labelled(rank);
  CHECK(ncclCommSplit(comm, number % 2 == 0 ? 7 : NCCL_SPLIT_NOCOLOR, -number, &part, nullptr));
  is_right = is_right && (part != nullptr) == (number % 2 == 0);
  if (part != nullptr) {
    const int evens = (size + 1) / 2;
    CHECK(ncclAllGather(rank.in, rank.out, 1, ncclInt, part, rank.stream));
    is_right = rank.result<int>(evens) ==
                   values_of(evens, [&](int i) { return labelled(2 * (evens - 1 - i), 0); }) &&
               is_right;
    CHECK(ncclCommDestroy(part));
  }
  CHECK(ncclCommDestroy(comm));
  return is_right;
}

bool works_in_threads(int size) {
  ncclUniqueId id{};
  CHECK(ncclGetUniqueId(&id));
  std::atomic<int> right = 0;
  std::vector<std::thread> threads;
  for (int number = 0; number < size; ++number)
    threads.emplace_back([&, number] { right += works_alone(id, number, size, number) ? 1 : 0; });
  for (std::thread& thread : threads) thread.join();
  return right == size;
}

/// Each child is this program again, and reads the id from its input. NCCL lets the ranks share a GPU if it
/// takes them for different hosts.
bool works_in_processes(const char* program, int size) {
  ncclUniqueId id{};
  CHECK(ncclGetUniqueId(&id));
  std::vector<FILE*> children;
  for (int number = 1; number < size; ++number) {
    const std::string rank = std::to_string(number);
    const std::string command =
        "NCCL_HOSTID=" + rank + " '" + program + "' " + rank + ' ' + std::to_string(size);
    children.push_back(popen(command.c_str(), "w"));  // NOLINT(bugprone-command-processor)
    if (children.back() == nullptr || std::fwrite(&id, sizeof id, 1, children.back()) != 1 ||
        std::fflush(children.back()) != 0)
      return false;
  }
  const bool is_right = works_alone(id, 0, size, 0);
  return std::ranges::all_of(children, [](FILE* child) { return pclose(child) == 0; }) && is_right;
}

void show_refusals(const Rank& rank) {
  ncclComm_t twice[2] = {};
  const int devices[] = {0, 0};
  const int unopened = ncclGroupEnd();
  const int root = ncclBroadcast(rank.in, rank.out, 1, ncclInt, rank.size, rank.comm, rank.stream);
  const int type = ncclAllGather(rank.in, rank.out, 1, ncclNumTypes, rank.comm, rank.stream);
  const int null = ncclAllGather(rank.in, rank.out, 1, ncclInt, nullptr, rank.stream);
  show("refusals", unopened, root, type, null, static_cast<int>(ncclCommInitAll(twice, 2, devices)));
}

}  // namespace

int main(int argument_count, char** arguments) {
  if (argument_count == 2) return make_mistake(arguments[1]);
  if (argument_count == 3) {
    ncclUniqueId id{};
    const int number = std::stoi(arguments[1]);
    return std::fread(&id, sizeof id, 1, stdin) == 1 && works_alone(id, number, std::stoi(arguments[2]), 0)
               ? 0
               : 1;
  }
  const std::vector<Rank> ranks = ranks_on_all_devices();
  for (const auto& [operation, is_right] : try_operations(ranks)) show(operation, is_right);
  show("threads", works_in_threads(ranks.front().size));
  show("processes", works_in_processes(arguments[0], 3));
  show_refusals(ranks.front());
  for (const Rank& rank : ranks) CHECK(ncclCommDestroy(rank.comm));
}
