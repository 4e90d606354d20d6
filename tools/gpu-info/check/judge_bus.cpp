#include <algorithm>

#include "gpu-info/check/judge.hpp"

namespace {

using polygpu::detail::BusCard;

/// AMD's partitions of one card differ in the function, which follows the dot.
std::string slot_of(const std::string& pci_address) { return pci_address.substr(0, pci_address.rfind('.')); }

}  // namespace

Findings judge_bus(const std::vector<BusCard>& cards, const std::set<std::string>& shown,
                   std::optional<std::size_t> named_cards) {
  const auto is_shown = [&](const BusCard& card) {
    return std::ranges::count(shown, slot_of(card.pci_address), slot_of) > 0;
  };
  const bool are_all_named_shown = named_cards && *named_cards <= shown.size();
  const bool is_any_silent = std::ranges::count(cards, BusCard::State::silent, &BusCard::state) > 0;

  Findings findings;
  for (std::size_t place = 0; place < cards.size(); ++place) {
    const BusCard& card = cards[place];
    if (is_shown(card) || card.state == BusCard::State::withheld) continue;
    const Subject subject{.pci_address = card.pci_address};
    const std::string evidence =
        "it is card " + std::to_string(place) + " of the " + std::to_string(cards.size()) +
        " on the PCI bus, counted from 0, and the runtime shows " + std::to_string(shown.size());
    if (card.state == BusCard::State::silent) {
      findings.push_back({are_all_named_shown ? Severity::warning : Severity::fault, Cause::off_bus, subject,
                          evidence + "; it no longer answers"});
      continue;
    }
    // With a variable set, only the count tells that a card is missing. A silent one then takes the blame.
    if (are_all_named_shown || (named_cards && is_any_silent)) continue;
    // A card of another model may be one for the display, which the driver or the runtime has no use for.
    const auto is_its_like = [&](const BusCard& other) {
      return other.product == card.product && is_shown(other);
    };
    const bool should_be_shown = shown.empty() || std::ranges::any_of(cards, is_its_like);
    findings.push_back({should_be_shown ? Severity::fault : Severity::warning,
                        card.state == BusCard::State::no_driver ? Cause::no_driver : Cause::unseen, subject,
                        evidence});
  }
  return findings;
}
