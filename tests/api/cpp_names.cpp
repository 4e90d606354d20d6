// The C++ names that programs may rely on. This stops compiling when one of them disappears.
// NOLINTBEGIN(misc-unused-using-decls)
#include <polygpu/kernel.hpp>
#include <polygpu/native.hpp>
#include <polygpu/polygpu.hpp>

#if !defined(POLYGPU_DEVICE) || !defined(POLYGPU_HOST_DEVICE)
#error a mark for device code has gone
#endif

namespace pg = polygpu;

namespace promised {

// ---- Functions and aliases

using pg::adopt, pg::Allocator, pg::backend_name, pg::borrow, pg::check_health, pg::copy, pg::describe_device,
    pg::describe_link, pg::describe_system, pg::describe_wiring, pg::device_of_ordinal, pg::DeviceBuffer,
    pg::DeviceSpan, pg::discover, pg::divide_up, pg::dynamic_shared, pg::elapsed, pg::fill, pg::for_each,
    pg::format_bytes, pg::from_dlpack, pg::gemm, pg::launch, pg::matmul, pg::MatrixView, pg::measure_copy,
    pg::measure_download, pg::measure_exchange, pg::measure_upload, pg::measured_speed, pg::native_handle,
    pg::native_ordinal, pg::NativeEvent, pg::NativeStream, pg::parallel_for, pg::parse_bytes,
    pg::parse_devices, pg::parse_scheduling_policy, pg::PinnedBuffer, pg::PinnedSpan, pg::probe_link,
    pg::read_sensors, pg::read_trace, pg::require_same_device, pg::require_writable, pg::stencil,
    pg::summarize, pg::to_dlpack, pg::to_string, pg::transform, pg::transform_reduce, pg::version,
    pg::write_npy;
using pg::checker::is_enabled, pg::checker::leaks, pg::checker::name_of, pg::checker::take_reports;
using pg::warp::all, pg::warp::any, pg::warp::ballot, pg::warp::count, pg::warp::inclusive_scan,
    pg::warp::index, pg::warp::lane, pg::warp::LaneMask, pg::warp::reduce, pg::warp::shuffle,
    pg::warp::shuffle_down, pg::warp::shuffle_up, pg::warp::shuffle_xor, pg::warp::size, pg::warp::sum,
    pg::warp::synchronize;

// ---- Enumerations

extern const pg::Boundary boundary_values[]{pg::Boundary::fixed, pg::Boundary::periodic};
extern const pg::Transport transport_values[]{pg::Transport::automatic, pg::Transport::vendor,
                                              pg::Transport::portable};
extern const pg::ErrorKind error_kind_values[]{pg::ErrorKind::invalid_argument,
                                               pg::ErrorKind::no_device,
                                               pg::ErrorKind::device_unavailable,
                                               pg::ErrorKind::device_lost,
                                               pg::ErrorKind::out_of_memory,
                                               pg::ErrorKind::timeout,
                                               pg::ErrorKind::unsupported,
                                               pg::ErrorKind::bad_state,
                                               pg::ErrorKind::io,
                                               pg::ErrorKind::vendor};
extern const pg::Timing timing_values[]{pg::Timing::off, pg::Timing::on};
extern const pg::MatmulKernel matmul_kernel_values[]{pg::MatmulKernel::automatic, pg::MatmulKernel::vendor,
                                                     pg::MatmulKernel::portable};
extern const pg::Precision precision_values[]{pg::Precision::plain, pg::Precision::split};
extern const pg::Route route_values[]{pg::Route::direct, pg::Route::staged};
extern const pg::Interconnect interconnect_values[]{pg::Interconnect::same_gpu, pg::Interconnect::nvlink,
                                                    pg::Interconnect::xgmi, pg::Interconnect::pcie};
extern const pg::Layout layout_values[]{pg::Layout::row_major, pg::Layout::column_major};
extern const pg::MemorySpace memory_space_values[]{pg::MemorySpace::host, pg::MemorySpace::pinned,
                                                   pg::MemorySpace::device};
extern const pg::Reduction reduction_values[]{pg::Reduction::sum, pg::Reduction::product, pg::Reduction::min,
                                              pg::Reduction::max, pg::Reduction::average};
extern const pg::Swap swap_values[]{pg::Swap::temperatures, pg::Swap::states};
extern const pg::SchedulingPolicy scheduling_policy_values[]{
    pg::SchedulingPolicy::round_robin, pg::SchedulingPolicy::least_loaded, pg::SchedulingPolicy::free_memory,
    pg::SchedulingPolicy::work_stealing};
extern const pg::Priority priority_values[]{pg::Priority::low, pg::Priority::normal, pg::Priority::high};
extern const pg::checker::Kind checker_kind_values[]{
    pg::checker::Kind::race,          pg::checker::Kind::use_after_free, pg::checker::Kind::out_of_bounds,
    pg::checker::Kind::uninitialized, pg::checker::Kind::no_peer_access, pg::checker::Kind::wrong_space,
    pg::checker::Kind::barrier};
extern const pg::Trace::Kind trace_kind_values[]{pg::Trace::Kind::compute, pg::Trace::Kind::copy};

// ---- Classes and their members

template <class T>
struct Members;

template <>
struct Members<pg::BasicBuffer<int, pg::MemorySpace::pinned>>
    : pg::BasicBuffer<int, pg::MemorySpace::pinned> {
  using BasicBuffer::value_type, BasicBuffer::space, BasicBuffer::adopt, BasicBuffer::stream,
      BasicBuffer::device, BasicBuffer::data, BasicBuffer::size, BasicBuffer::size_bytes, BasicBuffer::empty,
      BasicBuffer::span, BasicBuffer::subspan, BasicBuffer::used_on, BasicBuffer::operator[],
      BasicBuffer::begin, BasicBuffer::end;
};
template <>
struct Members<pg::BasicSpan<int, pg::MemorySpace::pinned>> : pg::BasicSpan<int, pg::MemorySpace::pinned> {
  using BasicSpan::element_type, BasicSpan::space, BasicSpan::borrow, BasicSpan::data, BasicSpan::size,
      BasicSpan::size_bytes, BasicSpan::empty, BasicSpan::operator[], BasicSpan::begin, BasicSpan::end,
      BasicSpan::device, BasicSpan::span, BasicSpan::subspan, BasicSpan::used_on;
};
template <>
struct Members<pg::Communicator> : pg::Communicator {
  using Communicator::size, Communicator::group, Communicator::rank, Communicator::stream,
      Communicator::transport, Communicator::transport_name, Communicator::transport_reason,
      Communicator::all_reduce, Communicator::reduce, Communicator::broadcast, Communicator::all_gather,
      Communicator::reduce_scatter, Communicator::all_to_all, Communicator::barrier,
      Communicator::send_and_receive, Communicator::send, Communicator::receive, Communicator::synchronize;
};
template <>
struct Members<pg::CopyBatch> : pg::CopyBatch {
  using CopyBatch::add, CopyBatch::size, CopyBatch::clear;
};
template <>
struct Members<pg::Device> : pg::Device {
  using Device::at, Device::index, Device::properties, Device::free_memory, Device::stream_pool,
      Device::memory_pool, Device::pinned_pool, Device::start, Device::synchronize;
};
template <>
struct Members<pg::DeviceGroup> : pg::DeviceGroup {
  using DeviceGroup::all, DeviceGroup::parse, DeviceGroup::size, DeviceGroup::operator[],
      DeviceGroup::primary, DeviceGroup::begin, DeviceGroup::end, DeviceGroup::excluded,
      DeviceGroup::synchronize;
};
using pg::DeviceGuard;
template <>
struct Members<pg::DistributedArray<float>> : pg::DistributedArray<float> {
  using DistributedArray::group, DistributedArray::shape, DistributedArray::size, DistributedArray::shards,
      DistributedArray::scatter, DistributedArray::gather, DistributedArray::gather_on,
      DistributedArray::replicate, DistributedArray::redistribute, DistributedArray::exchange_halos,
      DistributedArray::begin_halo_exchange, DistributedArray::finish_halo_exchange,
      DistributedArray::synchronize;
};
template <>
struct Members<pg::Distribution> : pg::Distribution {
  using Distribution::Splitter, Distribution::block, Distribution::cyclic, Distribution::block_cyclic,
      Distribution::weighted, Distribution::by_free_memory, Distribution::by_speed, Distribution::custom,
      Distribution::parse, Distribution::with_granule, Distribution::split, Distribution::split_items;
};
template <>
struct Members<pg::Error> : pg::Error {
  using Error::kind, Error::device, Error::vendor_code, Error::location;
};
template <>
struct Members<pg::Event> : pg::Event {
  using Event::device, Event::record, Event::is_reached, Event::synchronize;
};
template <>
struct Members<pg::Graph> : pg::Graph {
  using Graph::capture, Graph::device, Graph::launch;
};
template <>
struct Members<pg::MatrixView<float>> : pg::MatrixView<float> {
  using MatrixView::data, MatrixView::rows, MatrixView::columns, MatrixView::leading_dimension,
      MatrixView::layout, MatrixView::memory_space,
      MatrixView::operator(), MatrixView::transposed, MatrixView::block;
};
template <>
struct Members<pg::MemoryPool> : pg::MemoryPool {
  using MemoryPool::statistics, MemoryPool::reset_peaks, MemoryPool::limit, MemoryPool::set_limit,
      MemoryPool::trim, MemoryPool::set_allocator;
};
template <>
struct Members<pg::Module> : pg::Module {
  using Module::load, Module::from_image, Module::compile, Module::kernel;
};
using pg::ModuleKernel;
template <>
struct Members<pg::NpyReader> : pg::NpyReader {
  using NpyReader::rows, NpyReader::columns, NpyReader::layout, NpyReader::type_name, NpyReader::fits_float,
      NpyReader::read, NpyReader::read_block;
};
template <>
struct Members<pg::OutOfMemory> : pg::OutOfMemory {
  using OutOfMemory::bytes;
};
template <>
struct Members<pg::Pipeline<int, int>> : pg::Pipeline<int, int> {
  using Pipeline::then, Pipeline::run;
};
template <>
struct Members<pg::ReplicaExchange<float>> : pg::ReplicaExchange<float> {
  using ReplicaExchange::size, ReplicaExchange::operator[], ReplicaExchange::step, ReplicaExchange::insert,
      ReplicaExchange::erase, ReplicaExchange::swaps;
};
template <>
struct Members<pg::Scheduler> : pg::Scheduler {
  using Scheduler::submit, Scheduler::submit_batch, Scheduler::wait_all, Scheduler::activity;
};
template <>
struct Members<pg::Shard<float>> : pg::Shard<float> {
  using Shard::device, Shard::stream, Shard::rows, Shard::span, Shard::matrix, Shard::span_with_halo;
};
template <>
struct Members<pg::Share> : pg::Share {
  using Share::size, Share::empty, Share::operator[], Share::ranges;
};
template <>
struct Members<pg::Stream> : pg::Stream {
  using Stream::device, Stream::priority, Stream::is_idle, Stream::synchronize, Stream::record, Stream::wait,
      Stream::add_callback;
};
template <>
struct Members<pg::StreamPool> : pg::StreamPool {
  using StreamPool::default_size, StreamPool::max_size, StreamPool::device, StreamPool::next,
      StreamPool::size, StreamPool::resize, StreamPool::synchronize;
};
using pg::TraceRange;
template <>
struct Members<pg::ArrayShape> : pg::ArrayShape {
  using ArrayShape::rows, ArrayShape::columns, ArrayShape::halo;
};
template <>
struct Members<pg::BFloat16> : pg::BFloat16 {
  using BFloat16::bits;
};
template <>
struct Members<pg::BandwidthOptions> : pg::BandwidthOptions {
  using BandwidthOptions::bytes, BandwidthOptions::timeout;
};
template <>
struct Members<pg::Chunk> : pg::Chunk {
  using Chunk::number, Chunk::offset, Chunk::read_at;
};
template <>
struct Members<pg::CommunicatorOptions> : pg::CommunicatorOptions {
  using CommunicatorOptions::transport, CommunicatorOptions::timeout;
};
template <>
struct Members<pg::CompileOptions> : pg::CompileOptions {
  using CompileOptions::name, CompileOptions::flags;
};
template <>
struct Members<pg::ComputeCapability> : pg::ComputeCapability {
  using ComputeCapability::major, ComputeCapability::minor;
};
template <>
struct Members<pg::DeviceActivity> : pg::DeviceActivity {
  using DeviceActivity::device, DeviceActivity::tasks, DeviceActivity::busy, DeviceActivity::is_lost;
};
template <>
struct Members<pg::DeviceDetails> : pg::DeviceDetails {
  using DeviceDetails::clock_hertz, DeviceDetails::memory_clock_hertz, DeviceDetails::numa_node,
      DeviceDetails::has_kernels;
};
template <>
struct Members<pg::DeviceGroup::Exclusion> : pg::DeviceGroup::Exclusion {
  using Exclusion::device, Exclusion::reason;
};
template <>
struct Members<pg::DeviceProperties> : pg::DeviceProperties {
  using DeviceProperties::name, DeviceProperties::architecture, DeviceProperties::compute_capability,
      DeviceProperties::uuid, DeviceProperties::pci_address, DeviceProperties::memory_bytes,
      DeviceProperties::compute_units, DeviceProperties::warp_size, DeviceProperties::max_block_threads,
      DeviceProperties::max_block, DeviceProperties::max_grid, DeviceProperties::max_shared_bytes,
      DeviceProperties::integrated;
};
template <>
struct Members<pg::DeviceReading> : pg::DeviceReading {
  using DeviceReading::utilization_percent, DeviceReading::memory_used_bytes,
      DeviceReading::memory_total_bytes, DeviceReading::temperature_celsius, DeviceReading::power_watts;
};
template <>
struct Members<pg::Discovery> : pg::Discovery {
  using Discovery::devices, Discovery::selected, Discovery::problem;
};
template <>
struct Members<pg::Error::Details> : pg::Error::Details {
  using Details::device, Details::vendor_code, Details::location;
};
template <>
struct Members<pg::Extent> : pg::Extent {
  using Extent::x, Extent::y, Extent::z;
};
template <>
struct Members<pg::ForeignMemory> : pg::ForeignMemory {
  using ForeignMemory::data, ForeignMemory::release;
};
template <>
struct Members<pg::GemmOptions> : pg::GemmOptions {
  using GemmOptions::alpha, GemmOptions::beta, GemmOptions::kernel, GemmOptions::precision;
};
template <>
struct Members<pg::Half> : pg::Half {
  using Half::bits;
};
template <>
struct Members<pg::HealthCheck> : pg::HealthCheck {
  using HealthCheck::device, HealthCheck::to, HealthCheck::problem;
};
template <>
struct Members<pg::LaunchShape> : pg::LaunchShape {
  using LaunchShape::grid, LaunchShape::block, LaunchShape::shared_bytes;
};
template <>
struct Members<pg::Link> : pg::Link {
  using Link::from, Link::to, Link::route, Link::probed, Link::reason;
};
template <>
struct Members<pg::MatmulOptions> : pg::MatmulOptions {
  using MatmulOptions::alpha, MatmulOptions::beta, MatmulOptions::kernel, MatmulOptions::precision,
      MatmulOptions::distribution, MatmulOptions::memory_limit, MatmulOptions::progress;
};
template <>
struct Members<pg::MatmulReport> : pg::MatmulReport {
  using MatmulReport::devices;
};
template <>
struct Members<pg::MatmulReport::DeviceWork> : pg::MatmulReport::DeviceWork {
  using DeviceWork::rows, DeviceWork::kernel, DeviceWork::memory_bytes, DeviceWork::uploaded_bytes,
      DeviceWork::bytes_from_peers, DeviceWork::tile_products, DeviceWork::split_tile_products;
};
template <>
struct Members<pg::NamedDevice> : pg::NamedDevice {
  using NamedDevice::name, NamedDevice::device;
};
template <>
struct Members<pg::Neighbourhood<float>> : pg::Neighbourhood<float> {
  using Neighbourhood::operator(), Neighbourhood::centre, Neighbourhood::row, Neighbourhood::column,
      Neighbourhood::columns;
};
template <>
struct Members<pg::OptionalLibrary> : pg::OptionalLibrary {
  using OptionalLibrary::name, OptionalLibrary::found;
};
template <>
struct Members<pg::OutOfMemory::Bytes> : pg::OutOfMemory::Bytes {
  using Bytes::requested, Bytes::free, Bytes::held;
};
template <>
struct Members<pg::PipelineOptions> : pg::PipelineOptions {
  using PipelineOptions::chunk_size, PipelineOptions::granule, PipelineOptions::slots;
};
template <>
struct Members<pg::PipelineReport> : pg::PipelineReport {
  using PipelineReport::chunk_size, PipelineReport::chunks, PipelineReport::chunks_per_device;
};
template <>
struct Members<pg::PoolStatistics> : pg::PoolStatistics {
  using PoolStatistics::used_bytes, PoolStatistics::held_bytes, PoolStatistics::peak_used_bytes,
      PoolStatistics::peak_held_bytes, PoolStatistics::allocations, PoolStatistics::reuses;
};
template <>
struct Members<pg::Range> : pg::Range {
  using Range::begin, Range::end, Range::size;
};
using pg::Receive;
template <>
struct Members<pg::Replica<float>> : pg::Replica<float> {
  using Replica::id, Replica::temperature, Replica::stream, Replica::state, Replica::energy;
};
template <>
struct Members<pg::ReplicaOptions> : pg::ReplicaOptions {
  using ReplicaOptions::swap, ReplicaOptions::seed;
};
template <>
struct Members<pg::SchedulerOptions> : pg::SchedulerOptions {
  using SchedulerOptions::policy, SchedulerOptions::workers_per_device, SchedulerOptions::max_unfinished;
};
using pg::Send;
template <>
struct Members<pg::SourceLocation> : pg::SourceLocation {
  using SourceLocation::file, SourceLocation::line, SourceLocation::current;
};
template <>
struct Members<pg::StreamAt> : pg::StreamAt {
  using StreamAt::stream, StreamAt::where;
};
template <>
struct Members<pg::SwapCount> : pg::SwapCount {
  using SwapCount::attempted, SwapCount::accepted, SwapCount::rate;
};
template <>
struct Members<pg::SystemDetails> : pg::SystemDetails {
  using SystemDetails::driver_version, SystemDetails::runtime_version, SystemDetails::libraries,
      SystemDetails::variables;
};
template <>
struct Members<pg::SystemDetails::Variable> : pg::SystemDetails::Variable {
  using Variable::name, Variable::value;
};
template <>
struct Members<pg::TaskOptions> : pg::TaskOptions {
  using TaskOptions::device, TaskOptions::repeatable, TaskOptions::memory_bytes;
};
template <>
struct Members<pg::Tensor<float>> : pg::Tensor<float> {
  using Tensor::buffer, Tensor::shape, Tensor::strides, Tensor::is_contiguous, Tensor::matrix;
};
template <>
struct Members<pg::Trace> : pg::Trace {
  using Trace::Seconds, Trace::Kind, Trace::work, Trace::is_complete;
};
template <>
struct Members<pg::TraceSummary> : pg::TraceSummary {
  using TraceSummary::duration, TraceSummary::devices, TraceSummary::stalls;
};
template <>
struct Members<pg::TraceSummary::DeviceTimes> : pg::TraceSummary::DeviceTimes {
  using DeviceTimes::device, DeviceTimes::busy, DeviceTimes::computing, DeviceTimes::copying,
      DeviceTimes::hidden_copying;
};
template <>
struct Members<pg::TraceSummary::Stall> : pg::TraceSummary::Stall {
  using Stall::device, Stall::start, Stall::length, Stall::before;
};
template <>
struct Members<pg::Trace::Work> : pg::Trace::Work {
  using Work::device, Work::stream, Work::kind, Work::name, Work::start, Work::end;
};
template <>
struct Members<pg::TransferSpeed> : pg::TransferSpeed {
  using TransferSpeed::bytes_per_second, TransferSpeed::latency;
};
template <>
struct Members<pg::Wiring> : pg::Wiring {
  using Wiring::interconnect, Wiring::hops;
};
template <>
struct Members<pg::checker::Leak> : pg::checker::Leak {
  using Leak::bytes, Leak::text;
};
template <>
struct Members<pg::checker::Report> : pg::checker::Report {
  using Report::kind, Report::text, Report::occurrences;
};

}  // namespace promised
// NOLINTEND(misc-unused-using-decls)
