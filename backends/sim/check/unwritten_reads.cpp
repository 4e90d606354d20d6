#include "sim/check/unwritten_reads.hpp"

#include <bit>

namespace polygpu::sim::check {

void UnwrittenReads::report_held() {
  if (held_) report_uninitialized(*held_);
  held_.reset();
}

void UnwrittenReads::doubt(const MemoryAccess& read, bool is_of_unwritten_copy) {
  doubted_[read.record.thread] = {is_of_unwritten_copy ? origin_.value_or(read) : read, true};
}

bool UnwrittenReads::is_passed_on_by(unsigned thread) {
  if (held_ && held_->record.thread == thread) {
    if (!origin_) origin_ = held_;
    held_.reset();
    return true;
  }
  report_held();
  // After a barrier, the thread is more likely to be loading the next tile.
  const auto own = doubted_.find(thread);
  if (own == doubted_.end() || !own->second.is_since_barrier) return false;
  if (!origin_) origin_ = own->second.read;
  return true;
}

void UnwrittenReads::note_output(unsigned thread) {
  report_held();
  if (const auto own = doubted_.extract(thread)) report_uninitialized(own.mapped().read);
}

// Lanes in lockstep meet at each volatile access, but pass those values on only by storing them.
void UnwrittenReads::note_warp_operation(unsigned first_thread, std::uint64_t lanes) {
  for (; lanes != 0 && !doubted_.empty(); lanes &= lanes - 1) {
    const auto own = doubted_.find(first_thread + static_cast<unsigned>(std::countr_zero(lanes)));
    if (own != doubted_.end() && !is_volatile(own->second.read.record.kind())) note_output(own->first);
  }
}

void UnwrittenReads::pass_barrier() {
  for (auto& [thread, doubt] : doubted_) doubt.is_since_barrier = false;
}

void UnwrittenReads::begin_block() {
  doubted_.clear();
  origin_.reset();
}

}  // namespace polygpu::sim::check
