#pragma once

#include <polygpu/detail/array_core.hpp>
#include <polygpu/detail/assignment_watch.hpp>
#include <polygpu/detail/element_mismatch.hpp>
#include <polygpu/matrix.hpp>

#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace polygpu {

/// The rows of a DistributedArray that one device holds. It may have none.
template <class T>
class Shard {
 public:
  [[nodiscard]] Device device() const noexcept { return stream().device(); }
  [[nodiscard]] const Stream& stream() const noexcept { return state_->stream; }
  /// Which rows of the whole array these are.
  [[nodiscard]] const Share& rows() const noexcept { return state_->share; }

  /// The shard's elements, row by row, without the halo.
  [[nodiscard]] DeviceSpan<T> span() const {
    return detail::retype<T>(core_->rows_of(*state_, {0, rows().size()}));
  }
  [[nodiscard]] MatrixView<T> matrix() const { return {span(), rows().size(), core_->shape.columns}; }
  /// The same elements with the halo's rows before and after them. An empty shard has no halo.
  [[nodiscard]] DeviceSpan<T> span_with_halo() const noexcept {
    return detail::retype<T>(state_->memory.span());
  }

 private:
  friend detail::Access;
  Shard(const detail::ArrayCore* core, detail::ArrayCore::Part* part) noexcept : core_(core), state_(part) {}

  const detail::ArrayCore* core_;
  detail::ArrayCore::Part* state_;
};

/// An array of one or two dimensions whose rows are spread over the devices of a group, in one Shard for
/// each.
///
/// Each shard has a stream, on which you queue its kernels. The array's own operations are ordered on those
/// streams: they come after the work that you have queued there, and before what you queue next. The streams
/// of all arrays on one device share one order, so a kernel may use other arrays' shards there without a
/// wait.
template <class T>
class DistributedArray {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>, "elements are moved as bytes");

 public:
  using value_type = T;

  /// Allocates uninitialized elements. With a halo, the distribution must give each device consecutive rows.
  DistributedArray(const DeviceGroup& group, ArrayShape shape,
                   const Distribution& distribution = Distribution::block())
      : state_(std::make_unique<detail::ArrayCore>(group, shape, sizeof(T), distribution)) {
    for (auto& part : state_->parts) shards_.push_back(detail::Access::make<Shard<T>>(state_.get(), &part));
  }

  /// A one-dimensional array that starts as a copy of a host range or of pinned memory.
  template <detail::Contiguous Source>
  DistributedArray(const DeviceGroup& group, const Source& source,
                   const Distribution& distribution = Distribution::block())
      : DistributedArray(group, ArrayShape::vector(std::size(source)), distribution) {
    scatter(source);
  }

  /// A two-dimensional array that starts as a copy of a row-major matrix.
  DistributedArray(const DeviceGroup& group, const MatrixView<const T>& source,
                   const Distribution& distribution = Distribution::block())
      : DistributedArray(group, ArrayShape::matrix(source.rows(), source.columns()), distribution) {
    scatter(source);
  }

  [[nodiscard]] const DeviceGroup& group() const noexcept { return state_->group; }
  [[nodiscard]] const ArrayShape& shape() const noexcept { return state_->shape; }
  [[nodiscard]] std::size_t size() const noexcept { return shape().rows * shape().columns; }
  /// One shard for each device, in the group's order.
  [[nodiscard]] std::span<const Shard<T>> shards() const noexcept { return shards_; }

  /// Fills the array from host or pinned memory that holds all of its elements, row by row. Returns when
  /// `source` has been read.
  template <detail::Contiguous Source>
  void scatter(const Source& source) {
    constexpr bool types_match = std::is_same_v<const detail::ElementOf<const Source>, const T>;
    static_assert(types_match, "the source must have the array's element type");
    if constexpr (types_match) scatter(as_matrix<const T>(source));
  }
  void scatter(const MatrixView<const T>& source) { state_->scatter(detail::Access::state(source)); }

  /// Copies all elements to host or pinned memory, row by row. Returns when `destination` has been filled.
  template <detail::Contiguous Destination>
  void gather(Destination&& destination) const {
    constexpr bool types_match = std::is_same_v<detail::ElementOf<Destination>, T>;
    static_assert(types_match, "the destination must be writable and have the array's element type");
    if constexpr (types_match) gather(as_matrix<T>(destination));
  }
  void gather(const MatrixView<T>& destination) const { state_->gather(detail::Access::state(destination)); }

  /// @cond
  // These two turn a matrix of another element type into a short error.
  template <int = 0>
  void scatter(detail::ElementTypesMustMatch<detail::Form::matrix>);
  template <int = 0>
  void gather(detail::ElementTypesMustMatch<detail::Form::matrix>) const;
  /// @endcond

  /// Queues on `stream` a copy of the whole array into a new buffer on that stream's device.
  [[nodiscard]] DeviceBuffer<T> gather_on(StreamAt stream) const {
    DeviceBuffer<T> whole(stream, size());
    state_->gather(stream.stream, detail::retype<std::byte>(whole.span()));
    return whole;
  }

  /// Queues a copy of the whole array into a new buffer on each device, on the stream of that device's shard.
  [[nodiscard]] std::vector<DeviceBuffer<T>> replicate() const {
    std::vector<DeviceBuffer<T>> copies;
    for (const Shard<T>& shard : shards_) copies.push_back(gather_on(shard.stream()));
    return copies;
  }

  /// Returns a copy of the array that is distributed in another way, or over other devices.
  [[nodiscard]] DistributedArray redistribute(const Distribution& distribution) const {
    return redistribute(group(), distribution);
  }
  [[nodiscard]] DistributedArray redistribute(const DeviceGroup& devices,
                                              const Distribution& distribution) const {
    DistributedArray copy(devices, shape(), distribution);
    copy.state_->copy_from(*state_);
    return copy;
  }

  /// Fills each halo with the rows next to its shard, from as many shards as that takes.
  void exchange_halos(Boundary boundary) {
    begin_halo_exchange(boundary);
    finish_halo_exchange();
  }
  /// The first half of exchange_halos(). Work that you queue before finish_halo_exchange() overlaps the
  /// exchange. It must not touch a halo, or write a row that is within a halo's width of its shard's ends.
  void begin_halo_exchange(Boundary boundary) { state_->begin_halo_exchange(boundary); }
  void finish_halo_exchange() { state_->finish_halo_exchange(); }

  /// Waits for the work on all shards.
  void synchronize() const { state_->synchronize(); }

 private:
  friend detail::Access;

  /// Views a range in the array's shape. A range of the wrong size becomes one column, which ArrayCore then
  /// rejects.
  template <class Element, class Memory>
  MatrixView<Element> as_matrix(Memory& memory) const {
    if (std::size(memory) == size()) return MatrixView<Element>(memory, shape().rows, shape().columns);
    return MatrixView<Element>(memory, std::size(memory), 1);
  }

  std::unique_ptr<detail::ArrayCore> state_;
  std::vector<Shard<T>> shards_;
  detail::AssignmentWatch watch_;
};

}  // namespace polygpu
