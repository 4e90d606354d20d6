#pragma once

#include <polygpu/device_group.hpp>
#include <polygpu/share.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

namespace polygpu {

/// A rule for dividing indices, such as an array's rows, among devices. Every index goes to exactly one
/// device. The indices that a device gets are its Share, which may be empty.
class Distribution {
 public:
  /// Given a count and a number of parts, returns each part's ranges.
  using Splitter = std::function<std::vector<std::vector<Range>>(std::size_t count, std::size_t parts)>;

  /// Each device gets one contiguous range. Where the ranges cannot be equal, the first ones are longer by
  /// one.
  static Distribution block() { return Distribution(Kind::block); }
  /// Index i goes to device i mod n.
  static Distribution cyclic() { return block_cyclic(1); }
  /// Blocks of `block_size` indices go to the devices in turn.
  static Distribution block_cyclic(std::size_t block_size);
  /// Contiguous shares in proportion to one weight for each device.
  static Distribution weighted(std::vector<double> weights);
  /// Weighted by the memory that each device could still allocate at the time of the split.
  static Distribution by_free_memory() { return Distribution(Kind::free_memory); }
  /// Weighted by measured_speed().
  static Distribution by_speed() { return Distribution(Kind::speed); }
  /// Your own rule. A split throws unless its ranges cover every index once.
  static Distribution custom(Splitter splitter);
  /// "block", "cyclic", "block-cyclic" (blocks of 64), "block-cyclic:SIZE", "memory" or "speed".
  static Distribution parse(std::string_view name);

  /// The same rule, but it keeps each run of `granule` indices together on one device. The last run may be
  /// shorter.
  [[nodiscard]] Distribution with_granule(std::size_t granule) const;

  /// Each device's share of the indices below `count`, in the group's order.
  [[nodiscard]] std::vector<Share> split(std::size_t count, const DeviceGroup& group) const;
  /// The same for a number of parts. Throws for by_free_memory() and by_speed(), which need devices.
  [[nodiscard]] std::vector<Share> split(std::size_t count, std::size_t parts) const;

  /// Divides host items, such as file names, into one list for each part. `parts` is a DeviceGroup or a
  /// number.
  template <class Item, class Parts>
  [[nodiscard]] std::vector<std::vector<Item>> split_items(std::vector<Item> items,
                                                           const Parts& parts) const {
    std::vector<std::vector<Item>> dealt;
    for (const Share& share : split(items.size(), parts)) {
      std::vector<Item>& own = dealt.emplace_back();
      for (std::size_t place = 0; place < share.size(); ++place)
        own.push_back(std::move(items[share[place]]));
    }
    return dealt;
  }

 private:
  enum class Kind : std::uint8_t { block, block_cyclic, weighted, free_memory, speed, custom };

  explicit Distribution(Kind kind) noexcept : kind_(kind) {}
  [[nodiscard]] std::vector<Share> split_cyclically(std::size_t count, std::size_t parts) const;

  Kind kind_;
  std::size_t granule_ = 1;
  std::size_t block_size_ = 1;
  std::vector<double> weights_;
  Splitter splitter_;
};

/// The device's rate of float32 operations a second on a short arithmetic kernel, measured once in a process.
double measured_speed(Device device);

}  // namespace polygpu
