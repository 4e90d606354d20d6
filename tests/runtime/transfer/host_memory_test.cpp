// A copy with a host range returns only when it has read or filled that range, whatever memory that is.
#include <polygpu/native.hpp>

#include "kernels.hpp"
#include "support.hpp"

namespace {

enum class HostKind : std::uint8_t { pageable, pinned, registered, first_half_registered, managed };

/// Owns ints that the host can reach, allocated through the vendor. For one thread.
class HostInts {
 public:
  HostInts(const pg::Stream& stream, HostKind kind, std::size_t count) : kind_(kind) {
    const std::size_t bytes = count * sizeof(int);
    if (kind == HostKind::managed) {
      void* memory = nullptr;
      REQUIRE(POLYGPU_VENDOR(MallocManaged)(&memory, bytes, POLYGPU_VENDOR(MemAttachGlobal)) ==
              POLYGPU_VENDOR(Success));
      values = {static_cast<int*>(memory), count};
    } else if (kind == HostKind::pinned) {
      values = {pinned_.emplace(stream, count).data(), count};
    } else {
      pageable_.resize(count);
      values = pageable_;
    }
    if (is_registered()) {
      REQUIRE(POLYGPU_VENDOR(HostRegister)(values.data(), kind == HostKind::registered ? bytes : bytes / 2,
                                           0) == POLYGPU_VENDOR(Success));
    }
  }
  HostInts(const HostInts&) = delete;
  HostInts& operator=(const HostInts&) = delete;
  ~HostInts() {
    if (kind_ == HostKind::managed) static_cast<void>(POLYGPU_VENDOR(Free)(values.data()));
    if (is_registered()) static_cast<void>(POLYGPU_VENDOR(HostUnregister)(values.data()));
  }

  std::span<int> values;

 private:
  [[nodiscard]] bool is_registered() const {
    return kind_ == HostKind::registered || kind_ == HostKind::first_half_registered;
  }

  HostKind kind_;
  std::vector<int> pageable_;
  std::optional<pg::PinnedBuffer<int>> pinned_;
};

/// A way to copy between a host range and a buffer, in either direction.
enum class CopyForm : std::uint8_t { whole, matrix_with_gaps, batch };

template <class From, class To>
void copy_in_form(const pg::Stream& stream, CopyForm form, From from, To to) {
  if (form == CopyForm::whole) return pg::copy(stream, from, to);
  if (form == CopyForm::batch) {
    pg::CopyBatch batch;
    batch.add(from, to);
    return pg::copy(stream, batch);
  }
  const std::size_t half = from.size() / 4;
  for (const std::size_t column : {std::size_t{0}, half}) {
    pg::copy(stream, pg::MatrixView<const int>(from, 2, 2 * half).block(0, column, 2, half),
             pg::MatrixView<int>(to, 2, 2 * half).block(0, column, 2, half));
  }
}

void check_copy_contract(const pg::Stream& stream, pg::Device device, HostKind kind, CopyForm form,
                         std::size_t count) {
  CAPTURE(kind, form, count);
  const std::vector<int> expected = test::random_ints(count);
  const pg::Stream there(device);
  pg::DeviceBuffer<int> buffer(there, count);
  pg::DeviceBuffer<int> ballast(stream, pg::backend_name() == "sim" ? 1 : std::size_t{1} << 26);
  // So that a copy which returned too soon would still be waiting.
  const auto keep_busy = [&] {
    for (int turn = 0; turn < 4; ++turn) pg::fill(stream, ballast, turn);
  };
  HostInts host(stream, kind, count);

  std::ranges::copy(expected, host.values.begin());
  keep_busy();
  copy_in_form(stream, form, host.values, buffer.span());
  std::ranges::fill(host.values, -1);
  keep_busy();
  copy_in_form(stream, form, buffer.span(), host.values);
  CHECK(test::same(std::vector(host.values.begin(), host.values.end()), expected));
  stream.synchronize();
}

void check_copy_contract_everywhere() {
  const pg::Stream stream(test::first_device());
  using enum HostKind;
  for (const HostKind kind : {pageable, pinned, registered, first_half_registered, managed}) {
    for (const CopyForm form : {CopyForm::whole, CopyForm::matrix_with_gaps, CopyForm::batch}) {
      // The vendors treat the first two sizes differently.
      for (const std::size_t count : {1 << 2, 1 << 16}) {
        for (const pg::Device device : {test::first_device(), test::last_device()})
          check_copy_contract(stream, device, kind, form, count);
      }
    }
    check_copy_contract(stream, test::first_device(), kind, CopyForm::whole,
                        (2 << 20) + 4);  // This one is staged.
  }
}

}  // namespace

TEST_CASE("a copy has read or filled a host range of any kind when it returns", "[runtime][device]") {
  NEEDS_DEVICES(1);
  if (pg::backend_name() == "sim") {
    IN_ENVIRONMENTS("POLYGPU_SIM=schedule=lazy");
  }
  check_copy_contract_everywhere();
}

TEST_CASE("scattering to cyclic rows comes after the shard's work on the source", "[runtime][device]") {
  NEEDS_DEVICES(2);
  NEEDS_KERNELS();
  if (pg::backend_name() == "sim") {
    IN_ENVIRONMENTS("POLYGPU_SIM=schedule=lazy");
  }
  pg::DistributedArray<int> array({test::first_device(), test::last_device()}, pg::ArrayShape::vector(100),
                                  pg::Distribution::cyclic());
  const pg::Stream& first = array.shards()[0].stream();
  pg::PinnedBuffer<int> source(first, array.size());
  std::ranges::fill(source, 1);
  pg::fill(first, source, 7);
  array.shards()[1].stream().wait(first);
  array.scatter(source);
  CHECK(test::gathered(array) == std::vector(array.size(), 7));
}
