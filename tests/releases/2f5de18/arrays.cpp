// Distributed arrays. Their kernels are in kernels.cpp.
#include "release.hpp"

namespace release {
namespace {

using Array = pg::DistributedArray<int>;

void use_array_moves(const pg::DeviceGroup& group) {
  const Ints values{0, 1, 2, 3, 4, 5, 6, 7};
  const Array line(group, values), dealt_line(group, values, pg::Distribution::cyclic());
  EXPECT(line.shape() == pg::ArrayShape{8} && line.size() == 8 && line.group()[0] == group[0]);
  EXPECT(line.shards()[0].rows()[1] == 1 && dealt_line.shards()[0].rows()[1] == group.size());
  EXPECT(gathered(line) == values && gathered(dealt_line) == values);

  Array table(group, pg::MatrixView(values, 4, 2));
  const Array dealt_table(group, pg::MatrixView(values, 4, 2), pg::Distribution::cyclic());
  EXPECT(table.shape() == pg::ArrayShape{4, 2} && table.shards().size() == group.size());
  const pg::Shard<int>& shard = table.shards().back();
  EXPECT(shard.device() == last_of(group) && shard.stream().device() == shard.device());
  EXPECT(shard.rows().size() == 4 / group.size() && shard.span().size() == 2 * shard.rows().size());
  EXPECT(shard.matrix().data() == shard.span().data() && shard.matrix().columns() == 2);

  Ints host(8);
  dealt_table.gather(pg::MatrixView(host, 4, 2));
  EXPECT(host == values);
  const Ints reversed(values.rbegin(), values.rend());
  table.scatter(pg::MatrixView(reversed, 4, 2));
  EXPECT(download(table.gather_on(pg::Stream(group[0]))) == reversed);
  table.scatter(values);
  const std::vector<pg::DeviceBuffer<int>> copies = table.replicate();
  EXPECT(copies.size() == group.size() && download(copies.back()) == values);
  EXPECT(gathered(table.redistribute(pg::Distribution::cyclic())) == values);
  const Array alone = table.redistribute({last_of(group)}, pg::Distribution::block());
  alone.synchronize();
  EXPECT(alone.shards().size() == 1 && gathered(alone) == values);
}

void use_halos(const pg::DeviceGroup& group) {
  Array array(group, {4, 1, 1}, pg::Distribution::block());
  array.scatter(Ints{1, 2, 3, 4});
  const auto first_with_halo = [&] {
    const pg::Shard<int>& shard = array.shards()[0];
    Ints values(shard.span_with_halo().size());
    pg::copy(shard.stream(), shard.span_with_halo(), values);
    return values;
  };
  array.exchange_halos(pg::Boundary::fixed);
  EXPECT(first_with_halo() == (group.size() == 1 ? Ints{0, 1, 2, 3, 4, 0} : Ints{0, 1, 2, 3}));
  array.begin_halo_exchange(pg::Boundary::periodic);
  array.finish_halo_exchange();
  EXPECT(first_with_halo() == (group.size() == 1 ? Ints{4, 1, 2, 3, 4, 1} : Ints{4, 1, 2, 3}));
}

}  // namespace

void use_arrays(const pg::DeviceGroup& group) {
  use_array_moves(group);
  use_halos(group);
}

}  // namespace release
