// Runs on every rank of an mpiexec. POLYGPU_TEST_TRANSPORT names what must carry the data.
#include <polygpu/mpi.hpp>

#include "../vendor/simulated_nccl.hpp"
#include "array_checks.hpp"
#include "collective_checks.hpp"
#include "collectives/mpi/connect.hpp"
#include "ghost_checks.hpp"
#include "grid_products.hpp"

namespace {

int own_rank() {
  static const struct Session {
    Session() { MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided); }
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() { MPI_Finalize(); }
    int provided = 0;
  } session;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

pg::Communicator connect(const pg::CommunicatorOptions& options = {.timeout = 120s}) {
  own_rank();
  MPI_Barrier(MPI_COMM_WORLD);
  return pg::make_communicator(MPI_COMM_WORLD, options);
}

/// With the vendor's library if it works here, which on the simulator is the one for ported programs.
pg::Communicator connect_with_any_nccl() {
#ifdef POLYGPU_PORT_ON_SIM
  const pg::Device device = connect().group().primary();
  const pg::CommunicatorOptions options{pg::Transport::vendor, 120s};
  return connect_ranks(std::make_shared<pg::detail::Ranks>(MPI_COMM_WORLD, options.timeout), device, options,
                       test::simulated_nccl);
#else
  return connect();
#endif
}

/// Holds up the streams that it is put on, until it is released.
struct Blockage final : pg::backend::HostCallback {
  void run(bool /*stream_is_healthy*/) noexcept override {
    while (!is_released) std::this_thread::sleep_for(1ms);
  }
  std::atomic<bool> is_released = false;
} blockage;

/// A stand-in for NCCL, whose all-reduce does not end even when the library is aborted.
const pg::backend::nccl::Library& hanging_library() {
  using pg::backend::nccl::Result;
  constexpr auto succeed = [](auto...) { return Result::success; };
  static const pg::backend::nccl::Library library{
      .name = "NCCL",
      .get_unique_id = succeed,
      .init_rank = succeed,
      .destroy = succeed,
      .abort = succeed,
      .get_async_error = succeed,
      .group_start = [] { return Result::success; },
      .group_end = [] { return Result::success; },
      .all_reduce =
          [](auto, auto, auto, auto, auto, auto, pg::backend::Stream stream) {
            REQUIRE(pg::backend::add_callback(stream, blockage).ok());
            return Result::success;
          }};
  return library;
}

}  // namespace

TEST_CASE("collectives across ranks agree with the host") {
  NEEDS_DEVICES(1);
  for (const auto transport : {pg::Transport::automatic, pg::Transport::portable}) {
    pg::Communicator ranks = connect({transport, 120s});
    const char* expected =
        transport == pg::Transport::portable ? "MPI" : std::getenv("POLYGPU_TEST_TRANSPORT");
    INFO(ranks.transport_reason());
    if (expected != nullptr) CHECK(ranks.transport_name() == expected);
    CHECK(ranks.rank() == static_cast<std::size_t>(own_rank()));
    for (const std::size_t count : {0, 1, 1031}) test::check_all_collectives(ranks, count);
    test::check_all_reductions(ranks, 37);
  }
}

TEST_CASE("collectives across ranks compose") {
  NEEDS_DEVICES(1);
  const auto check = [](pg::Communicator ranks) {
    INFO(ranks.transport_name());
    for (const std::size_t scale : {0, 1, 301}) test::check_varying_counts(ranks, scale);
    test::check_on_callers_streams(ranks);
    test::check_splitting(ranks);
    for (const std::size_t ghosts : {0, 37}) test::check_ghost_exchanges(ranks, ghosts);
    if (ranks.transport() != pg::Transport::vendor) return;
    test::check_captured_collectives(ranks, 3);
    test::check_ghost_exchanges(ranks, 37, true);
  };
  check(connect({pg::Transport::portable, 120s}));
  if (pg::Communicator ranks = connect_with_any_nccl(); ranks.transport() == pg::Transport::vendor)
    check(std::move(ranks));
}

TEST_CASE("MPI refuses a capture by itself, and NCCL one that not all ranks make") {
  NEEDS_DEVICES(1);
  pg::Communicator ranks = connect({pg::Transport::portable, 120s});
  const auto capture_fails = [&](const std::function<void()>& call) {
    CHECK_FAILS(unsupported, "MPI carries its data", pg::Graph::capture(ranks.stream(), call));
  };
  pg::DeviceBuffer<int> value(ranks.stream(), 1);
  const pg::Communicator::Counts nothing{std::vector<std::size_t>(ranks.size())};
  pg::GhostExchange ghosts(ranks, {{ranks.rank(), ranks.rank() + 1}}, {{}});
  if (ranks.rank() == 1) {
    capture_fails([&] { ghosts.update(value); });
    capture_fails([&] { ranks.all_reduce(value); });
    capture_fails([&] { ranks.send(value, 0); });
    capture_fails([&] { ranks.all_to_all(value, nothing, value, nothing); });
  }
  test::check_all_collectives(ranks, 3);

  ranks = connect_with_any_nccl();
  if (ranks.transport() != pg::Transport::vendor) return;
  const auto capture_on_rank_1 = [&] {
    if (ranks.rank() != 1) return ranks.barrier();
    pg::Graph::capture(ranks.stream(), [&] { ranks.barrier(); });
  };
  CHECK_FAILS(invalid_argument, "rank 1 called barrier in a graph capture", capture_on_rank_1());
  test::check_all_collectives(ranks, 3);
}

TEST_CASE("bad counts on one rank are refused on all") {
  NEEDS_DEVICES(1);
  pg::Communicator ranks = connect();
  const auto in = test::upload(ranks.stream(), std::vector<int>(ranks.size()));
  pg::DeviceBuffer<int> out(ranks.stream(), ranks.size());
  const pg::Communicator::Counts ones{std::vector<std::size_t>(ranks.size(), 1)};
  const auto ones_but_on_rank_1 = [&](std::size_t for_rank_0) {
    pg::Communicator::Counts counts = ones;
    if (ranks.rank() == 1) counts[0][0] = for_rank_0;
    return counts;
  };
  CHECK_FAILS(invalid_argument, "rank 0 sends 1 int32 to rank 1, which expects 0 int32",
              ranks.all_to_all(in, ones, out, ones_but_on_rank_1(0)));
  CHECK_FAILS(invalid_argument, "less than the sum of its counts",
              ranks.all_to_all(in, ones_but_on_rank_1(2), out, ones));
  CHECK_FAILS(invalid_argument, "a colour for each of 1",
              ranks.split(std::vector<int>(ranks.rank() == 1 ? 2 : 1)));
  CHECK_FAILS(invalid_argument, "rank 1 called exchange_counts",
              ranks.rank() == 1 ? ranks.exchange_counts(ones).size()
                                : pg::detail::all_gather_on_host(ranks, {""}).size());
  test::check_varying_counts(ranks, 1);
}

TEST_CASE("a ghost exchange that is wrong on one rank is refused on all") {
  NEEDS_DEVICES(1);
  pg::Communicator ranks = connect();
  const bool is_odd_one = ranks.rank() == 1;
  const pg::Range own{ranks.rank(), ranks.rank() + 1};
  const std::vector<std::size_t> first{0};
  CHECK_FAILS(invalid_argument, "rank 1 needs index 99, which no rank owns",
              pg::GhostExchange(ranks, {own}, {is_odd_one ? std::vector<std::size_t>{99} : first}));
  CHECK_FAILS(invalid_argument, "ranks 0 and 1 both own index 0",
              pg::GhostExchange(ranks, {is_odd_one ? pg::Range{0, 2} : own}, {first}));
  pg::GhostExchange one(ranks, {own}, {first});
  pg::GhostExchange other(ranks, {own}, {first});
  auto values = test::upload(ranks.stream(), std::vector{static_cast<int>(ranks.rank()) + 5, 0});
  CHECK_FAILS(invalid_argument, "has 1 elements but needs 2",
              one.update(values.subspan(0, is_odd_one ? 1 : 2)));
  CHECK_FAILS(invalid_argument, "rank 1 called GhostExchange::update of int32 by plan 2",
              (is_odd_one ? other : one).update(values));
  one.update(values);
  CHECK(test::download(ranks.stream(), values).at(1) == 5);
}

TEST_CASE("arrays, their algorithms and recorded steps work across ranks") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  for (const bool wants_nccl : {false, true}) {
    const pg::Communicator ranks =
        wants_nccl ? connect_with_any_nccl() : connect({pg::Transport::portable, 120s});
    test::check_array_algorithms(ranks);
    test::check_random_shapes(ranks, 2);
    CHECK(test::check_recorded_steps(ranks, 2) == (ranks.transport() == pg::Transport::vendor));
  }
}

TEST_CASE("ranks save and load one file together, and all hear of one's trouble") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  pg::Communicator ranks = connect();
  const test::TemporaryFolder folder;
  const std::string path = pg::detail::all_gather_on_host(ranks, {folder / "field.npy"})[0];
  const auto shape = pg::NdShape(5, 6, 7);
  const test::Words points = test::model::uniform(shape.size(), 1, 0, 1000);
  test::Field<3> saved(ranks, shape.with_halo(1).cut_along({2}));
  saved.scatter(points);
  saved.save(path);
  test::Field<3> alone(ranks.group(), shape);
  alone.load(path);
  CHECK(test::holds(alone, points));
  test::Field<3> loaded(ranks, shape);
  loaded.load(path);

  CHECK_FAILS(io, "rank 1: cannot read", loaded.load(ranks.rank() == 1 ? "absent.npy" : path));
  CHECK(test::holds(loaded, points));
  CHECK_FAILS(io, "rank 0: cannot write", loaded.save(path + "/below.npy"));
  CHECK(folder.entries() == (ranks.rank() == 0 ? 1 : 0));
  test::Words whole(points.size());
  CHECK_FAILS(unsupported, "no process holds the whole array", loaded.gather(whole));
  CHECK_FAILS(invalid_argument, "but rank 1 makes an array of 5 x 6 x 8",
              test::Field<3>(ranks, pg::NdShape(5, 6, ranks.rank() == 1 ? 8 : 7)));
}

TEST_CASE("what is longer than a chunk arrives whole", "[long]") {
  NEEDS_DEVICES(1);
  pg::Communicator ranks = connect();
  test::check_all_collectives(ranks, (std::size_t{2} << 20) + 3);
}

TEST_CASE("ranks that see the same devices take them in turn") {
  NEEDS_DEVICES(1);
  const auto& devices = pg::discover().selected;
  CHECK(connect().group().primary() == devices[static_cast<std::size_t>(own_rank()) % devices.size()]);
}

TEST_CASE("extreme integers keep their order and wrap round") {
  NEEDS_DEVICES(1);
  pg::Communicator ranks = connect();
  const auto reduced = [&]<class T>(T of_first, T of_others, pg::Reduction reduction) {
    auto buffer = test::upload(ranks.stream(), std::vector<T>(70, ranks.rank() == 0 ? of_first : of_others));
    ranks.all_reduce(buffer, reduction);
    return test::download(ranks.stream(), buffer).at(0);
  };
  CHECK(reduced(UINT64_MAX, std::uint64_t{1}, pg::Reduction::max) == UINT64_MAX);
  CHECK(reduced(UINT32_MAX, 1U, pg::Reduction::min) == 1);
  CHECK(reduced(std::uint8_t{255}, std::uint8_t{1}, pg::Reduction::sum) == ranks.size() - 2);
}

TEST_CASE("ranks that disagree are named, and can go on") {
  NEEDS_DEVICES(1);
  pg::Communicator ranks = connect();
  const bool is_odd_one = ranks.rank() == 1;
  pg::DeviceBuffer<int> ints(ranks.stream(), is_odd_one ? 9 : 8);
  pg::DeviceBuffer<float> floats(ranks.stream(), 8);
  CHECK_FAILS(invalid_argument, "of 8 int32, but rank 1 called all_reduce (sum) of 9 int32",
              ranks.all_reduce(ints));
  CHECK_FAILS(invalid_argument, "rank 1 called broadcast of 8 float32",
              is_odd_one ? ranks.broadcast(floats, 0) : ranks.broadcast(ints, 0));
  if (ranks.rank() < 2) {
    CHECK_FAILS(invalid_argument, "rank 0 sends 8 int32 to rank 1, which expects 9 int32",
                is_odd_one ? ranks.receive(ints, 0) : ranks.send(ints, 1));
  }
  test::check_all_collectives(ranks, 3);
}

TEST_CASE("a rank that does not come is named by all the others") {
  NEEDS_DEVICES(1);
  for (const std::size_t absent : {1, 0}) {
    pg::Communicator ranks = connect({pg::Transport::portable, 2s});
    if (ranks.rank() == absent) continue;
    const std::string message = "barrier: rank " + std::to_string(absent) + " did not answer within 2 s";
    CHECK_FAILS(timeout, message, ranks.barrier());
    CHECK_FAILS(timeout, message, ranks.synchronize());
  }
}

TEST_CASE("after a trial of NCCL that hangs, MPI has a working stream", "[long]") {
  NEEDS_SIMULATOR();
  own_rank();
  MPI_Barrier(MPI_COMM_WORLD);
  const pg::CommunicatorOptions options{.timeout = 8s};
  const auto processes = std::make_shared<pg::detail::Ranks>(MPI_COMM_WORLD, options.timeout);
  pg::Communicator ranks = connect_ranks(processes, test::first_device(), options, hanging_library);
  CHECK(ranks.transport_name() == "MPI");
  CHECK(test::contains(ranks.transport_reason(), "a trial all-reduce had not finished"));
  CHECK(ranks.wait_for(20s));
  blockage.is_released = true;
  test::check_all_collectives(ranks, 5);
}

TEST_CASE("ranks multiply arrays on a grid", "[grid]") {
  test::check_products_of_arrays(connect());
  test::check_products_of_arrays(connect_with_any_nccl());
}

TEST_CASE("all ranks hear of one's failure in a product, and can go on", "[grid]") {
  const pg::Communicator ranks = connect();
  const bool is_last = ranks.rank() + 1 == ranks.size();
  const std::string last = "rank " + std::to_string(ranks.size() - 1);
  bool reading_fails = is_last;
  const auto read_ones = [&](std::size_t, std::size_t, const pg::MatrixView<float>& block) {
    if (reading_fails) throw pg::Error(pg::ErrorKind::io, "the disk is gone");
    for (std::size_t i = 0; i < block.rows() * block.columns(); ++i)
      block(i / block.columns(), i % block.columns()) = 1;
  };
  const pg::MatrixSource<float> ones{40, 40, pg::Layout::row_major, read_ones};
  bool writing_fails = is_last;
  std::size_t right = 0;
  const auto write = [&](std::size_t, std::size_t, const pg::MatrixView<const float>& block) {
    if (writing_fails) throw pg::Error(pg::ErrorKind::io, "the disk is full");
    for (std::size_t row = 0; row < block.rows(); ++row)
      right += static_cast<std::size_t>(std::count(&block(row, 0), &block(row, 0) + block.columns(), 40));
  };
  CHECK_FAILS(io, last + ": the disk is gone", pg::matmul_in_blocks(ranks, ones, ones, write));
  reading_fails = false;
  CHECK_FAILS(io, last + ": the disk is full", pg::matmul_in_blocks(ranks, ones, ones, write));
  writing_fails = false;
  pg::MatrixSource<float> odd = ones;
  odd.rows += is_last ? 1 : 0;
  CHECK_FAILS(invalid_argument, last + " multiplies 41 x 40", pg::matmul_in_blocks(ranks, odd, ones, write));
  right = 0;
  const auto work = pg::matmul_in_blocks(ranks, ones, ones, write).devices[0];
  CHECK(right == work.rows * work.columns);
}
