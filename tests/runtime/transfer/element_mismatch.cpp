// Calls that mix element types. element_mismatch_test.cmake compiles this file once for each mistake, and
// reads the compiler's message. Without a mistake the file must compile: it holds what the short errors must
// not break.
#include <polygpu/copy.hpp>
#include <polygpu/copy_batch.hpp>
#include <polygpu/distributed_array.hpp>
#include <polygpu/pipeline.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace pg = polygpu;

using Floats = pg::DeviceBuffer<float>;
using Doubles = pg::DeviceBuffer<double>;

#if defined(COPY_BUFFERS)
void mistake(const pg::Stream& stream, const Floats& from, Doubles& to) { pg::copy(stream, from, to); }
#elif defined(COPY_HOST_RANGE_TO_SPAN)
void mistake(const pg::Stream& stream, std::vector<double>& from, Floats& to) {
  pg::copy(stream, from, to.span());
}
#elif defined(COPY_TO_READ_ONLY)
void mistake(const pg::Stream& stream, Floats& from, const Floats& to) { pg::copy(stream, from, to); }
#elif defined(COPY_MATRICES)
void mistake(const pg::Stream& stream, pg::MatrixView<float> from, pg::MatrixView<double> to) {
  pg::copy(stream, from, to);
}
#elif defined(ADD_TO_BATCH)
void mistake(pg::CopyBatch& batch, const Floats& from, Doubles& to) { batch.add(from, to); }
#elif defined(SCATTER_RANGE)
void mistake(pg::DistributedArray<float>& array, const std::vector<double>& from) { array.scatter(from); }
#elif defined(SCATTER_MATRIX)
void mistake(pg::DistributedArray<float>& array, pg::MatrixView<double> from) { array.scatter(from); }
#elif defined(GATHER_RANGE)
void mistake(const pg::DistributedArray<float>& array, std::vector<double>& to) { array.gather(to); }
#elif defined(GATHER_MATRIX)
void mistake(const pg::DistributedArray<float>& array, pg::MatrixView<double> to) { array.gather(to); }
#elif defined(RUN_PIPELINE)
void mistake(const pg::Pipeline<float>& pipeline, std::span<double> from, std::span<float> to) {
  pipeline.run(from, to);
}
#else

template <class Source, class Destination>
concept CanCopy =
    requires(const pg::Stream& stream, Source& from, Destination& to) { pg::copy(stream, from, to); };

static_assert(CanCopy<Floats, Floats>);
static_assert(CanCopy<const std::vector<float>, pg::DeviceSpan<float> >);
static_assert(CanCopy<pg::MatrixView<float>, pg::MatrixView<float> >);
static_assert(CanCopy<pg::MatrixView<const float>, pg::MatrixView<float> >);
static_assert(!CanCopy<Floats, Doubles>);
static_assert(!CanCopy<std::vector<double>, Floats>);
static_assert(!CanCopy<Floats, const Floats>);
static_assert(!CanCopy<pg::MatrixView<float>, pg::MatrixView<double> >);
static_assert(!CanCopy<Floats, pg::MatrixView<float> >);

template <class Matrix>
concept CanScatter = requires(pg::DistributedArray<float>& array, Matrix& matrix) { array.scatter(matrix); };

static_assert(CanScatter<pg::MatrixView<float> >);
static_assert(!CanScatter<pg::MatrixView<double> >);

// A program's own converting copies are still chosen, though their arguments need conversions too.
struct Own {};
Own copy(pg::StreamAt stream, pg::DeviceSpan<const float> from, pg::DeviceSpan<double> to);
template <class T>
Own copy(const pg::Stream& stream, const std::vector<T>& from, pg::DeviceSpan<double> to);

Own own_copies(const pg::Stream& stream, Floats& floats, Doubles& doubles, const std::vector<int>& ints) {
  copy(stream, ints, doubles);
  return copy(stream, floats, doubles);
}

// So is std::copy, where argument-dependent lookup finds both.
void standard_copy(const std::vector<pg::Stream>& from, std::vector<pg::Stream>& to) {
  copy(from.begin(), from.end(), to.begin());
}

#endif
