// What a group does together: distributions, all-reduce and matrix products.
#include <polygpu/communicator.hpp>
#include <polygpu/matmul.hpp>

#include <mutex>

#include "bindings/boundary.hpp"
#include "collectives/arithmetic.hpp"
#include "collectives/communicator_state.hpp"

namespace polygpu::capi {

/// What a polygpu_communicator owns. A Communicator is for one thread at a time, but any thread may call the
/// C API, so `mutex` is held while work is queued on it or waited for. It is behind a pointer so that this
/// can be moved.
struct SharedCommunicator {
  Communicator communicator;
  std::unique_ptr<std::mutex> mutex = std::make_unique<std::mutex>();
};

POLYGPU_HANDLE(communicator, SharedCommunicator);

namespace {

using detail::Number;

static_assert(POLYGPU_UINT8 == static_cast<int>(Number::uint8) &&
              POLYGPU_FLOAT64 == static_cast<int>(Number::float64) &&
              POLYGPU_AVERAGE == static_cast<int>(Reduction::average));

/// `first` is the lowest of the C API's types that the caller takes.
detail::ElementType element_type_of(int type, int first) {
  detail::ElementType found{};
  visit(static_cast<Number>(require_in_range(type, first, POLYGPU_FLOAT64, "type")),
        [&](auto zero) { found = detail::element_type<decltype(zero)>(); });
  return found;
}

detail::RawMatrix raw_matrix_of(const polygpu_matrix* given, std::size_t element_bytes, const char* name) {
  const auto& [data, rows, columns, pitch, is_column_major] = required(given, name);
  if (data == nullptr && rows != 0 && columns != 0) detail::reject("the data of '", name, "' is NULL");
  // C does not say how much memory lies behind a pointer.
  const detail::Region memory{static_cast<std::byte*>(data), PTRDIFF_MAX};
  return detail::RawMatrix::over(memory, element_bytes, rows, columns,
                                 is_column_major != 0 ? Layout::column_major : Layout::row_major,
                                 pitch != 0 ? std::optional(pitch) : std::nullopt);
}

}  // namespace
}  // namespace polygpu::capi

using namespace polygpu;
using namespace polygpu::capi;

int polygpu_distribution_create(const char* name, polygpu_distribution* distribution) {
  return create(distribution, [&] { return Distribution::parse(&required(name, "name")); });
}

int polygpu_distribution_create_weighted(const double* weights, size_t count,
                                         polygpu_distribution* distribution) {
  return create(distribution, [&] {
    const auto given = array_of(weights, count, "weights");
    return Distribution::weighted({given.begin(), given.end()});
  });
}

int polygpu_distribution_split(polygpu_distribution distribution, polygpu_group group, size_t size,
                               size_t* counts, polygpu_range* ranges, size_t room) {
  return guarded([&] {
    const std::vector<Share> shares = get(distribution)->split(size, *get(group));
    std::vector<polygpu_range> all;
    const std::span<size_t> range_counts = array_of(counts, shares.size(), "counts");
    for (std::size_t place = 0; place < shares.size(); ++place) {
      const std::vector<Range> own = shares[place].ranges();
      for (const Range range : own) all.push_back({range.begin, range.end});
      range_counts[place] = own.size();
    }
    if (ranges == nullptr) return;
    if (all.size() > room) detail::reject("there are ", all.size(), " ranges, but room for ", room);
    std::ranges::copy(all, ranges);
  });
}

int polygpu_distribution_destroy(polygpu_distribution distribution) { return destroy(distribution); }

int polygpu_communicator_create(polygpu_group group, polygpu_communicator* communicator) {
  return create(communicator, [&] { return SharedCommunicator{Communicator(*get(group))}; });
}

int polygpu_all_reduce(polygpu_communicator communicator, const polygpu_stream* streams,
                       const polygpu_buffer* inputs, const polygpu_buffer* outputs, size_t count, int type,
                       int reduction) {
  return guarded([&] {
    const auto ranks = get(communicator);
    const std::size_t size = ranks->communicator.size();
    detail::Collective collective{.kind = detail::Collective::Kind::all_reduce,
                                  .type = element_type_of(type, POLYGPU_INT8),
                                  .reduction = static_cast<Reduction>(require_in_range(
                                      reduction, POLYGPU_SUM, POLYGPU_AVERAGE, "reduction"))};
    if (count > SIZE_MAX / collective.type.bytes)
      detail::reject(count, " elements overflow the address space");
    std::vector<std::shared_ptr<Buffer>> kept;  // in case another thread frees one meanwhile
    const auto regions = [&](const polygpu_buffer* buffers, const char* name) {
      std::vector<detail::Region> found;
      for (polygpu_buffer buffer : array_of(buffers, size, name)) {
        kept.push_back(get(buffer));
        found.push_back(kept.back()->part(0, count * collective.type.bytes));
        if (found.back().space != MemorySpace::device) detail::reject("an all-reduce takes no pinned buffer");
      }
      return found;
    };
    collective.inputs = regions(inputs, "inputs");
    collective.outputs = regions(outputs, "outputs");
    std::vector<Stream> own;
    for (polygpu_stream stream : array_of(streams, size, "streams")) own.push_back(*get(stream));

    const std::scoped_lock lock(*ranks->mutex);
    for (std::size_t place = 0; place < size; ++place) ranks->communicator.stream(place).wait(own[place], {});
    detail::CommunicatorState& state = detail::state_of(ranks->communicator);
    state.run(state.members.streams, std::move(collective), {});
    for (std::size_t place = 0; place < size; ++place) own[place].wait(ranks->communicator.stream(place), {});
  });
}

int polygpu_communicator_synchronize(polygpu_communicator communicator, double timeout_seconds) {
  return guarded([&] {
    const auto ranks = get(communicator);
    const std::scoped_lock lock(*ranks->mutex);
    ranks->communicator.synchronize(timeout_of(timeout_seconds).value_or(std::chrono::nanoseconds::max()),
                                    {});
  });
}

int polygpu_communicator_destroy(polygpu_communicator communicator) { return destroy(communicator); }

int polygpu_matmul(polygpu_group group, polygpu_distribution distribution, int type, int precision,
                   double alpha, const polygpu_matrix* a, const polygpu_matrix* b, double beta,
                   const polygpu_matrix* c) {
  return guarded([&] {
    const std::size_t input_bytes = element_type_of(type, POLYGPU_FLOAT16).bytes;
    MatmulOptions options{.alpha = alpha,
                          .beta = beta,
                          .precision = static_cast<Precision>(require_in_range(
                              precision, POLYGPU_PRECISION_PLAIN, POLYGPU_PRECISION_SPLIT, "precision"))};
    if (distribution != nullptr) options.distribution = *get(distribution);
    detail::matmul(
        *get(group),
        {static_cast<detail::Scalar>(type - POLYGPU_FLOAT16), raw_matrix_of(a, input_bytes, "a"),
         raw_matrix_of(b, input_bytes, "b"), raw_matrix_of(c, std::max(input_bytes, sizeof(float)), "c")},
        options);
  });
}
