// What the simulator must report, on two devices. Each mistake ends in a wait, whose error is the status.
#include <chrono>
#include <functional>
#include <map>
#include <thread>

#include "ranks.hpp"

namespace {

ncclResult_t sum(const Rank& rank, std::size_t elements = 1, ncclDataType_t type = ncclInt) {
  return ncclAllReduce(rank.in, rank.out, elements, type, ncclSum, rank.comm, rank.stream);
}

/// The first rank sets a flag in pinned memory, and the second copies it after a broadcast from `root`.
void pass_flag(const std::vector<Rank>& ranks, int root) {
  void* flag = nullptr;
  CHECK(cudaMallocHost(&flag, sizeof(int)));
  CHECK(cudaMemcpyAsync(flag, ranks[0].in, sizeof(int), cudaMemcpyDeviceToHost, ranks[0].stream));
  for_all(ranks,
          [&](const Rank& rank) { return ncclBcast(rank.in, 1, ncclInt, root, rank.comm, rank.stream); });
  CHECK(cudaMemcpyAsync(ranks[1].out, flag, sizeof(int), cudaMemcpyHostToDevice, ranks[1].stream));
}

void compute_for(std::chrono::milliseconds time) {
  for (const auto end = std::chrono::steady_clock::now() + time; std::chrono::steady_clock::now() < end;) {
  }
}

}  // namespace

int make_mistake(const std::string& name) {
  const std::vector<Rank> ranks = ranks_on_all_devices();
  const Rank &first = ranks.at(0), &second = ranks.at(1);
  for (const Rank& rank : ranks) rank.give(std::vector{1, 2});
  int on_host = 0;
  const std::map<std::string, std::function<void()>> mistakes{
      {"count",
       [&] { for_all(ranks, [](const Rank& rank) { return sum(rank, rank.number == 0 ? 1 : 2); }); }},
      {"type",
       [&] {
         for_all(ranks,
                 [](const Rank& rank) { return sum(rank, 1, rank.number == 0 ? ncclInt : ncclFloat); });
       }},
      {"root",
       [&] {
         for_all(ranks, [](const Rank& rank) {
           return ncclBcast(rank.in, 1, ncclInt, rank.number, rank.comm, rank.stream);
         });
       }},
      {"absent", [&] { CHECK(sum(first)); }},
      {"gone",
       [&] {
         CHECK(ncclCommDestroy(second.comm));
         CHECK(sum(first));
       }},
      {"ungrouped",
       [&] {
         for (const Rank& rank : ranks) {
           CHECK(ncclSend(rank.in, 1, ncclInt, 1 - rank.number, rank.comm, rank.stream));
           CHECK(ncclRecv(rank.out, 1, ncclInt, 1 - rank.number, rank.comm, rank.stream));
         }
       }},
      {"dependent",
       [&] {
         for_all(ranks, [](const Rank& rank) {
           CHECK(ncclRecv(rank.in, 1, ncclInt, 1 - rank.number, rank.comm, rank.stream));
           return ncclSend(rank.in, 1, ncclInt, 1 - rank.number, rank.comm, rank.stream);
         });
       }},
      {"stream",
       [&] { CHECK(ncclAllReduce(first.in, first.out, 1, ncclInt, ncclSum, first.comm, second.stream)); }},
      {"host",
       [&] { CHECK(ncclAllReduce(&on_host, first.out, 1, ncclInt, ncclSum, first.comm, first.stream)); }},
      {"race",
       [&] {
         for_all(ranks, [](const Rank& rank) { return sum(rank); });
         CHECK(cudaMemcpy(&on_host, second.out, sizeof on_host, cudaMemcpyDeviceToHost));
       }},
      {"against-the-data", [&] { pass_flag(ranks, 1); }},
      // These are none.
      {"with-the-data", [&] { pass_flag(ranks, 0); }},
      {"aborted",
       [&] {
         CHECK(sum(first));
         CHECK(ncclCommAbort(first.comm));
       }},
      {"late", [&] {
         std::thread other([&] {
           compute_for(std::chrono::milliseconds(1800));
           CHECK(sum(second));
         });
         CHECK(sum(first));
         CHECK(cudaStreamSynchronize(first.stream));
         other.join();
       }}};
  mistakes.at(name)();
  for (const Rank& rank : ranks) CHECK(cudaStreamSynchronize(rank.stream));
  return 0;
}
