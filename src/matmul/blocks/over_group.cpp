// matmul_in_blocks() in one process. The calling thread gives each step to matmul(), while one thread reads
// the next step's blocks and another writes the last block of C.
#include <polygpu/matmul_in_blocks.hpp>

#include <algorithm>
#include <chrono>
#include <future>

#include "matmul/blocks/block_plan.hpp"
#include "matmul/blocks/sources.hpp"
#include "matmul/device_product.hpp"
#include "support/errors.hpp"
#include "support/host_memory.hpp"
#include "support/host_workers.hpp"
#include "support/log.hpp"

namespace polygpu::detail {
namespace {

/// Each block of rows brings B to the devices again. With so many rows on each, that is hidden by the
/// products.
constexpr std::size_t least_overlap_rows_per_device = 4096;

/// Owns one operand's slots in host memory.
class HostRing {
 public:
  HostRing(TilePlan::Ring ring, std::size_t element_bytes, Layout layout)
      : ring_(ring), element_bytes_(element_bytes), layout_(layout), memory_(ring.slots * ring.slot_bytes) {}

  [[nodiscard]] RawMatrix block(Step::Tile tile, Range rows, Range columns) const {
    const auto slot = memory_.bytes().subspan(tile.number % ring_.slots * ring_.slot_bytes, ring_.slot_bytes);
    return RawMatrix::over(region_of(slot), element_bytes_, rows.size(), columns.size(), layout_);
  }

 private:
  TilePlan::Ring ring_;
  std::size_t element_bytes_;
  Layout layout_;
  HostPages memory_;
};

/// One product. Only the calling thread changes it. The other two touch slots that it leaves alone until it
/// has waited for them.
class BlockRun {
 public:
  BlockRun(const DeviceGroup& group, const BlockProduct& product, const BlockMatmulOptions& options,
           const BlockPlan& plan)
      : group_(group),
        product_(product),
        options_(options),
        plan_(plan),
        a_(plan.a_ring(), product.input_bytes, product.a.layout),
        b_(plan.b_ring(), product.input_bytes, product.b.layout),
        c_(plan.c_ring(), product.output_bytes, Layout::row_major),
        report_{.devices = std::vector<BlockMatmulReport::DeviceWork>(group.size()),
                .host_bytes = plan.bytes()} {}

  BlockMatmulReport run() {
    std::future<void> writing;
    std::future<void> reading = start_reading(plan_.step(0));
    start_devices(plan_.step(0));
    for (std::size_t index = 0; index < plan_.steps(); ++index) {
      const BlockStep step = plan_.step(index);
      reading.get();
      if (index + 1 < plan_.steps()) reading = start_reading(plan_.step(index + 1));
      multiply(step, index);
      if (!step.completes_c) continue;
      if (writing.valid()) writing.get();
      writing = std::async(std::launch::async, std::cref(product_.write), step.rows.begin, step.columns.begin,
                           blocks_of(step).c);
    }
    writing.get();
    return report_;
  }

 private:
  [[nodiscard]] Product blocks_of(const BlockStep& step) const {
    return {product_.input, a_.block(step.a, step.rows, step.depth),
            b_.block(step.b, step.depth, step.columns), c_.block(step.c, step.rows, step.columns)};
  }

  std::future<void> start_reading(const BlockStep& step) {
    const Product blocks = blocks_of(step);
    report_.read_bytes +=
        (step.a.is_new ? blocks.a.region().bytes() : 0) + (step.b.is_new ? blocks.b.region().bytes() : 0);
    return std::async(std::launch::async, [this, step, blocks] {
      if (step.a.is_new) read_on_threads(product_.a, step.rows.begin, step.depth.begin, blocks.a);
      if (step.b.is_new) read_on_threads(product_.b, step.depth.begin, step.columns.begin, blocks.b);
    });
  }

  /// Those that will get rows. It takes about a second to start a GPU and to load its BLAS.
  void start_devices(const BlockStep& first) const {
    if (first.depth.size() == 0) return;
    const std::vector<Share> shares = options_.distribution.split(first.rows.size(), group_);
    for_each_on_host(group_.size(), host_thread_count(), [&](std::size_t place) {
      if (shares[place].empty()) return;
      group_[place].start();
      choose_method(group_[place], blocks_of(first), options_.kernel, options_.precision);
    });
  }

  void multiply(const BlockStep& step, std::size_t index) {
    const auto progress = [&](double of_step) {
      if (options_.progress)
        options_.progress((static_cast<double>(index) + of_step) / static_cast<double>(plan_.steps()));
    };
    const auto start = std::chrono::steady_clock::now();
    const MatmulReport done = matmul(group_, blocks_of(step),
                                     {.beta = step.c.is_new ? 0.0 : 1.0,
                                      .kernel = options_.kernel,
                                      .precision = options_.precision,
                                      .distribution = options_.distribution,
                                      .memory_limit = options_.memory_limit,
                                      .progress = progress});
    report_.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    for (std::size_t place = 0; place < group_.size(); ++place)
      add_work(report_.devices[place], done.devices[place], step);
  }

  void add_work(BlockMatmulReport::DeviceWork& all, const MatmulReport::DeviceWork& more,
                const BlockStep& step) const {
    if (step.columns.begin == 0 && step.c.is_new) all.rows += more.rows;
    all.columns = product_.b.columns;
    if (!more.kernel.empty()) all.kernel = more.kernel;
    all.memory_bytes = std::max(all.memory_bytes, more.memory_bytes);
    all.uploaded_bytes += more.uploaded_bytes;
    all.bytes_from_peers += more.bytes_from_peers;
    all.tile_products += more.tile_products;
    all.split_tile_products += more.split_tile_products;
  }

  const DeviceGroup& group_;
  const BlockProduct& product_;
  const BlockMatmulOptions& options_;
  const BlockPlan& plan_;
  HostRing a_, b_, c_;
  BlockMatmulReport report_;
};

BlockMatmulReport report_of_empty_product(const DeviceGroup& group, const BlockProduct& product,
                                          const BlockMatmulOptions& options) {
  BlockMatmulReport report;
  for (const Share& share : options.distribution.split(product.a.rows, group)) {
    report.devices.emplace_back().rows = share.size();
    report.devices.back().columns = product.b.columns;
  }
  if (options.progress) options.progress(1);
  return report;
}

}  // namespace

BlockMatmulReport matmul_in_blocks(const DeviceGroup& group, const BlockProduct& product,
                                   const BlockMatmulOptions& options) {
  const std::size_t limit = check_block_product(product, options);
  if (options.grid) reject("matmul: a grid is for the ranks of a communicator, and this is a group");
  if (product.a.rows == 0 || product.b.columns == 0) return report_of_empty_product(group, product, options);
  const BlockPlan plan(
      {.size = {product.a.rows, product.b.columns, product.a.columns},
       .input_bytes = product.input_bytes,
       .output_bytes = product.output_bytes,
       .a_layout = product.a.layout,
       .b_layout = product.b.layout,
       .limit_bytes = limit,
       .least_rows_of_overlap = options.overlaps ? least_overlap_rows_per_device * group.size() : SIZE_MAX});
  const BlockStep first = plan.step(0);
  log(LogLevel::debug, "host memory takes ", plan.steps(), " blocks of ", first.rows.size(), " x ",
      first.columns.size(), " x ", first.depth.size());
  return BlockRun(group, product, options, plan).run();
}

}  // namespace polygpu::detail
