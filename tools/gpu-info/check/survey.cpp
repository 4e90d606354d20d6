#include "gpu-info/check/survey.hpp"

#include <polygpu/error.hpp>
#include <polygpu/health.hpp>
#include <polygpu/version.hpp>

#include <algorithm>
#include <memory>

#include "gpu-info/check/detached.hpp"
#include "gpu-info/check/judge.hpp"
#include "gpu-info/check/long_test.hpp"
#include "gpu-info/check/occupancy.hpp"
#include "gpu-info/check/specification.hpp"
#include "gpu-info/check/speed_probe.hpp"
#include "gpu-info/commands.hpp"
#include "gpu-info/job.hpp"
#include "gpu-info/status.hpp"

namespace {

using Load = CardHistory::Load;

// Whatever seems slow is measured again, so that only what stays slow is blamed.
constexpr int least_retries = 5;
constexpr int most_retries = 30;
constexpr std::chrono::seconds time_for_retries{2};
constexpr std::chrono::milliseconds pause_between_retries{10};

DeviceRecord identify(pg::Device device) {
  const pg::DeviceProperties& facts = device.properties();
  return {.index = device.index(),
          .name = facts.name,
          .model = pg::detail::specification_of(device).model,
          .architecture = facts.architecture,
          .pci_address = facts.pci_address,
          .compute_units = facts.compute_units,
          .warp_size = facts.warp_size,
          .memory_bytes = facts.memory_bytes};
}

/// Whether a device that has failed was merely kept from starting, or from allocating.
bool is_shut_out(pg::Device device) {
  try {
    device.start();
    constexpr std::size_t bytes_of_a_trial = std::size_t{2} << 20;
    return device.free_memory() < bytes_of_a_trial;
  } catch (const pg::Error& error) {
    return error.kind() == pg::ErrorKind::device_unavailable || error.kind() == pg::ErrorKind::out_of_memory;
  }
}

/// Takes a node through the steps of a check, on the main thread. The work on devices is detached.
class Survey {
 public:
  Survey(const std::vector<pg::Device>& devices, const CheckOptions& options) : options_(options) {
    node_ = {.host = job::host_name(),
             .backend = std::string(pg::backend_name()),
             .driver_version = pg::detail::driver_version()};
    std::set<std::string> addresses;
    for (const pg::Device device : devices) {
      node_.devices.push_back(identify(device));
      addresses.insert(device.properties().pci_address);
    }
    for (std::size_t place = 0; place < devices.size(); ++place)
      candidates_.push_back({devices[place], node_.devices[place]});
    if (!is_simulated() && addresses.size() == devices.size()) pace_of_heavy_work_ = Pace::at_once;
  }
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;

  NodeReport run() {
    count_devices();
    look_before_starting();
    try_devices_and_links();
    if (!was_interrupted()) measure_speeds();
    if (options_.level == Level::memory) test_memory();
    if (options_.level == Level::stress) test_under_stress();
    judge();
    return {job::rank(), node_, findings_, was_interrupted()};
  }

 private:
  struct Candidate {
    pg::Device device;
    DeviceRecord& record;
    CardHistory history{};
    Occupancy occupancy{};
    bool has_hung = false;    ///< Nothing more is asked of it.
    bool is_dropped = false;  ///< Nothing more is run on it.
    std::shared_ptr<SpeedProbe> probe{};

    [[nodiscard]] bool may_run() const { return !is_dropped && occupancy.state != Occupancy::State::working; }
  };
  using Candidates = std::vector<Candidate*>;

  template <class IsWanted>
  Candidates candidates_that(IsWanted is_wanted) {
    Candidates chosen;
    for (Candidate& candidate : candidates_) {
      if (std::invoke(is_wanted, candidate)) chosen.push_back(&candidate);
    }
    return chosen;
  }

  Candidate& candidate_at(int index) {
    return *std::ranges::find(candidates_, index,
                              [](const Candidate& candidate) { return candidate.record.index; });
  }

  /// For the exception that is being handled.
  void drop(Candidate& candidate) {
    add_findings(findings_, {finding_for_exception({candidate.record.index})});
    candidate.is_dropped = true;
  }

  /// Runs work(device, probe) for each, and then use(candidate, answer) on this thread. One whose work throws
  /// or hangs is dropped.
  template <class Work, class Use>
  void on_each(const Candidates& chosen, Pace pace, Work work, Use use) {
    const std::size_t batch = pace == Pace::at_once ? chosen.size() : 1;
    for (std::size_t first = 0; first < chosen.size(); first += batch) {
      const auto start = Clock::now();
      std::vector<std::future<std::invoke_result_t<Work, pg::Device, SpeedProbe*>>> answers;
      for (const Candidate* candidate : std::span(chosen).subspan(first, batch))
        answers.push_back(start_detached([work, device = candidate->device, probe = candidate->probe] {
          return work(device, probe.get());
        }));
      for (std::size_t at = 0; at < batch; ++at) {
        Candidate& candidate = *chosen[first + at];
        try {
          use(candidate, await_answer(answers[at], start, options_.timeout));
        } catch (const std::exception&) {
          if (answers[at].valid()) candidate.has_hung = true;
          drop(candidate);
        }
      }
    }
  }

  void sample(const Candidates& chosen, Load load) {
    on_each(
        chosen, Pace::at_once, [](pg::Device device, SpeedProbe*) { return sample_card(device); },
        [&](Candidate& candidate, const CardSample& now) {
          candidate.history.add(now.status, now.reading, load);
        });
  }

  void count_devices() {
    const pg::Discovery& found = pg::discover();
    if (candidates_.empty()) findings_.push_back({Severity::fault, Cause::no_device, {}, found.problem});
    if (const auto expected = options_.expected_devices; expected && *expected != found.devices.size()) {
      findings_.push_back({Severity::fault,
                           Cause::device_count,
                           {},
                           "the runtime shows " + std::to_string(found.devices.size()) + ", and " +
                               std::to_string(*expected) + " were expected"});
    }
    const auto cards = pg::detail::list_bus_cards().value_or(std::vector<pg::detail::BusCard>());
    const auto named_cards = pg::detail::count_named_cards(cards.empty() ? SIZE_MAX : cards.size());
    std::set<std::string> shown;
    for (const pg::Device device : found.devices) shown.insert(device.properties().pci_address);
    const auto is_withheld = [](const auto& card) {
      return card.state == pg::detail::BusCard::State::withheld;
    };
    node_.hides_devices = candidates_.size() < found.devices.size() ||
                          (named_cards && *named_cards != cards.size()) ||
                          std::ranges::any_of(cards, is_withheld);
    Findings missing = judge_bus(cards, shown, named_cards);
    // Then the runtime has said why it shows none, and there is no need to repeat that for each card.
    if (shown.empty())
      std::erase_if(missing, [](const Finding& finding) { return finding.cause == Cause::unseen; });
    add_findings(findings_, missing);
  }

  void look_before_starting() {
    sample(candidates_that(&Candidate::may_run), Load::none);
    on_each(
        candidates_that(&Candidate::may_run), Pace::at_once,
        [](pg::Device device, SpeedProbe*) { return find_occupancy(device); }, note_occupancy);
  }

  static void note_occupancy(Candidate& candidate, const Occupancy& occupancy) {
    candidate.occupancy = occupancy;
    candidate.record.is_busy = occupancy.state != Occupancy::State::free;
  }

  void try_devices_and_links() {
    std::vector<pg::Device> devices;
    for (const Candidate& candidate : candidates_) {
      if (!candidate.is_dropped) devices.push_back(candidate.device);
    }
    for (const auto& [device, to, problem] : pg::check_health(devices, options_.timeout)) {
      Subject subject{device.index()};
      if (to) {
        subject.to = to->index();
        const bool is_direct = problem.empty() && pg::describe_link(device, *to).route == pg::Route::direct;
        node_.links.push_back(
            {device.index(), to->index(), is_direct, wiring_label(pg::describe_wiring(device, *to))});
      }
      if (problem.empty()) continue;
      Finding finding{Severity::fault, to ? Cause::broken_link : Cause::unusable, subject, problem};
      for (const pg::Device end : {device, to.value_or(device)})
        blame_job_if_shut_out(candidate_at(end.index()), finding);
      add_findings(findings_, {finding});
      if (!to) candidate_at(device.index()).is_dropped = true;
    }
  }

  void blame_job_if_shut_out(Candidate& candidate, Finding& finding) {
    if (!candidate.record.is_busy || finding.cause == Cause::busy) return;
    on_each(
        {&candidate}, Pace::in_turn, [](pg::Device device, SpeedProbe*) { return is_shut_out(device); },
        [&](Candidate&, bool is_jobs_doing) {
          if (!is_jobs_doing) return;
          finding.cause = Cause::busy;
          finding.evidence = candidate.occupancy.evidence + ", and shuts others out: " + finding.evidence;
        });
  }

  void measure_devices(const Candidates& chosen) {
    // One at a time, since they may share a PCIe switch.
    on_each(
        chosen, Pace::in_turn, [](pg::Device, SpeedProbe* probe) { return probe->measure(); },
        [](Candidate& candidate, const Rates& rates) {
          for (const auto& [rate, speed] : rates)
            candidate.record.measured[rate] = std::max(candidate.record.measured[rate], speed);
        });
  }

  void measure_link(LinkRecord& link) {
    const Candidate& from = candidate_at(link.from);
    const Candidate& to = candidate_at(link.to);
    if (!link.is_direct || !from.may_run() || !to.may_run() ||
        from.record.pci_address == to.record.pci_address)
      return;
    try {
      auto speed = start_detached(
          [source = from.probe, target = to.probe] { return source->measure_link_to(*target); });
      link.measured =
          std::max(link.measured.value_or(0), await_answer(speed, Clock::now(), options_.timeout));
      link.specified = specified_link_speed(pg::describe_wiring(from.device, to.device), from.history.last);
    } catch (const std::exception&) {
      add_findings(findings_, {finding_for_exception({link.from, link.to})});
      link.is_direct = false;
      // Their streams may be stuck behind the copy.
      make_probes({&candidate_at(link.from), &candidate_at(link.to)});
    }
  }

  void make_probes(const Candidates& chosen) {
    on_each(
        chosen, Pace::at_once,
        [](pg::Device device, SpeedProbe*) { return std::make_shared<SpeedProbe>(device); },
        [&](Candidate& candidate, std::shared_ptr<SpeedProbe> probe) { candidate.probe = std::move(probe); });
  }

  [[nodiscard]] Findings find_slow_parts() const {
    Findings slow = judge_speeds(node_);
    if (options_.good_node && options_.good_node->devices.size() == node_.devices.size())
      add_findings(slow, judge_speeds_against(node_, *options_.good_node, options_.good_node_path));
    return slow;
  }

  void measure_speeds() {
    make_probes(candidates_that(&Candidate::may_run));
    on_each(
        candidates_that(&Candidate::may_run), pace_of_heavy_work_,
        [](pg::Device, SpeedProbe* probe) { return probe->warm_up(); },
        [](Candidate& candidate, const std::vector<CardSample>& samples) {
          for (const CardSample& now : samples) candidate.history.add(now.status, now.reading, Load::ours);
          candidate.record.specified = specified_rates(candidate.device, candidate.history);
        });
    note_card_facts();
    measure_devices(candidates_that(&Candidate::may_run));
    for (LinkRecord& link : node_.links) measure_link(link);

    const auto deadline = Clock::now() + time_for_retries;
    for (int retry = 0;
         retry < most_retries && (retry < least_retries || Clock::now() < deadline) && !was_interrupted();
         ++retry) {
      const Findings slow = find_slow_parts();
      if (slow.empty()) break;
      std::this_thread::sleep_for(pause_between_retries);
      const auto is_suspect = [&](const Subject& subject) {
        return std::ranges::count(slow, subject, &Finding::subject) > 0;
      };
      measure_devices(candidates_that([&](const Candidate& candidate) {
        return candidate.may_run() && is_suspect({candidate.record.index});
      }));
      for (LinkRecord& link : node_.links) {
        if (is_suspect({link.from, link.to})) measure_link(link);
      }
    }
    for (Candidate& candidate : candidates_) candidate.probe = nullptr;
  }

  template <class Use>
  void run_long(const Candidates& chosen, const LongTest& test, LongTestOptions options, Use use) {
    std::vector<pg::Device> devices;
    for (const Candidate* candidate : chosen) devices.push_back(candidate->device);
    options.watch = [&](std::size_t place) {
      if (!chosen[place]->has_hung) sample({chosen[place]}, Load::ours);
    };
    const std::vector<TestOutcome> outcomes = run_long_test(devices, test, options);
    for (std::size_t place = 0; place < chosen.size(); ++place) {
      try {
        if (outcomes[place].failure) std::rethrow_exception(outcomes[place].failure);
        if (outcomes[place].amount > 0) use(chosen[place]->record, outcomes[place]);
      } catch (const std::exception&) {
        drop(*chosen[place]);
      }
    }
  }

  void test_memory() {
    // Another process that holds a device must still be able to allocate.
    for (const bool is_busy : {false, true}) {
      run_long(candidates_that([&](const Candidate& candidate) {
                 return candidate.may_run() && candidate.record.is_busy == is_busy;
               }),
               memory_test(is_busy ? 0.5 : 1), {"testing memory", pace_of_heavy_work_, options_.timeout, {}},
               [](DeviceRecord& record, const TestOutcome& outcome) {
                 record.tested_memory_bytes = outcome.amount;
               });
    }
  }

  void test_under_stress() {
    run_long(candidates_that(&Candidate::may_run), stress_test(options_.stress_duration),
             {"stress test", Pace::at_once, options_.timeout, {}},
             [](DeviceRecord& record, const TestOutcome& outcome) {
               record.verified_products = outcome.amount;
               if (!was_interrupted()) record.measured[Rate::products] = outcome.operations_per_second;
             });
  }

  void note_card_facts() {
    for (Candidate& candidate : candidates_) {
      const CardHistory& history = candidate.history;
      candidate.record.pcie_generation = history.best_generation;
      candidate.record.pcie_width = history.best_width;
      candidate.record.links_up = count_links_up(history.last);
      candidate.record.has_ecc_on = history.last.ecc.is_enabled;
      candidate.record.power_limit_watts = history.last.power_limit_watts;
      candidate.record.extremes = history.extremes;
    }
  }

  void judge() {
    sample(candidates_that([](const Candidate& candidate) { return !candidate.has_hung; }), Load::none);
    note_card_facts();
    on_each(
        candidates_that(
            [](const Candidate& candidate) { return candidate.may_run() && !candidate.record.is_busy; }),
        Pace::at_once, [](pg::Device device, SpeedProbe*) { return find_newcomers(device); }, note_occupancy);
    for (const Candidate& candidate : candidates_) {
      add_findings(findings_, judge_card(candidate.record, candidate.history, node_));
      if (!candidate.record.is_busy) continue;
      const bool is_spared = candidate.occupancy.state == Occupancy::State::working;
      add_findings(findings_, {{Severity::warning,
                                Cause::busy,
                                {candidate.record.index},
                                candidate.occupancy.evidence +
                                    (is_spared ? "; it was only tried, and neither timed nor tested further"
                                               : "; its speeds were not judged")}});
    }
    add_findings(findings_, judge_speeds(node_));
    if (options_.good_node && !candidates_.empty())
      add_findings(findings_, judge_against(node_, *options_.good_node, options_.good_node_path));
    drop_consequences(findings_);
  }

  const CheckOptions& options_;
  NodeRecord node_;
  std::vector<Candidate> candidates_;  ///< They refer to the devices of node_.
  /// Partitions and simulated devices would slow each other down.
  Pace pace_of_heavy_work_ = Pace::in_turn;
  Findings findings_;
};

}  // namespace

NodeReport check_node(const std::vector<pg::Device>& devices, const CheckOptions& options) {
  return Survey(devices, options).run();
}
