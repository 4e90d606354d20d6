#include "gpu-info/check/node.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>

#include "common/output_file.hpp"

namespace {

constexpr int node_file_version = 1;
constexpr const char* node_file_format = "gpu-info node";

/// In the order of Rate.
constexpr std::array rate_fields{"arithmetic_operations_per_second", "memory_bytes_per_second",
                                 "upload_bytes_per_second", "download_bytes_per_second",
                                 "product_operations_per_second"};

const char* field_of(Rate rate) { return rate_fields.at(static_cast<std::size_t>(rate)); }

Json rates_json(const Rates& rates) {
  Json json;
  for (const Rate rate : all_rates)
    json[field_of(rate)] = rates.contains(rate) ? Json(rates.at(rate)) : Json();
  return json;
}

Json device_json(const DeviceRecord& device) {
  return {{"index", device.index},
          {"name", device.name},
          {"model", device.model},
          {"architecture", device.architecture},
          {"pci_address", text_or_null(device.pci_address)},
          {"compute_units", device.compute_units},
          {"warp_size", device.warp_size},
          {"memory_bytes", device.memory_bytes},
          {"pcie_generation", or_null(device.pcie_generation)},
          {"pcie_width", or_null(device.pcie_width)},
          {"links_up", or_null(device.links_up)},
          {"ecc_enabled", or_null(device.has_ecc_on)},
          {"power_limit_watts", or_null(device.power_limit_watts)},
          {"busy", device.is_busy},
          {"measured", rates_json(device.measured)},
          {"specified", rates_json(device.specified)},
          {"highest_temperature_celsius", or_null(device.extremes.highest_celsius)},
          {"highest_power_watts", or_null(device.extremes.highest_watts)},
          {"lowest_clock_hertz", or_null(device.extremes.lowest_hertz)},
          {"highest_clock_hertz", or_null(device.extremes.highest_hertz)},
          {"tested_memory_bytes", or_null(device.tested_memory_bytes)},
          {"verified_products", or_null(device.verified_products)}};
}

[[noreturn]] void reject_field(const char* name, const std::string& problem) {
  throw std::runtime_error(std::string("its field '") + name + "' " + problem);
}

/// Unlike the JSON library, these say which field is wrong. People edit the figures of a saved node.
template <class T>
std::optional<T> checked_field(const Json& object, const char* name) {
  if (!object.contains(name) || object.at(name).is_null()) return std::nullopt;
  const Json& value = object.at(name);
  if constexpr (std::is_same_v<T, bool>) {
    if (!value.is_boolean()) reject_field(name, "must be true or false");
  } else if constexpr (std::is_same_v<T, std::string>) {
    if (!value.is_string()) reject_field(name, "must be text");
  } else if constexpr (std::is_integral_v<T>) {
    if (!value.is_number_unsigned() || !std::in_range<T>(value.get<std::uint64_t>()))
      reject_field(name, "must be a whole number from 0 up");
  } else {
    if (!value.is_number() || value < 0) reject_field(name, "must be a number from 0 up");
  }
  return value.get<T>();
}

template <class T>
T required_field(const Json& object, const char* name) {
  const std::optional<T> value = checked_field<T>(object, name);
  if (!value) reject_field(name, "is missing");
  return *value;
}

const Json& required_list(const Json& object, const char* name) {
  if (!object.contains(name) || !object.at(name).is_array()) reject_field(name, "must be a list");
  return object.at(name);
}

Rates rates_in(const Json& device, const char* name) {
  if (!device.contains(name) || !device.at(name).is_object()) reject_field(name, "must be an object");
  Rates rates;
  for (const Rate rate : all_rates) {
    if (const auto value = checked_field<double>(device.at(name), field_of(rate))) rates[rate] = *value;
  }
  return rates;
}

DeviceRecord device_from_json(const Json& json) {
  return {.index = required_field<int>(json, "index"),
          .name = required_field<std::string>(json, "name"),
          .model = required_field<std::string>(json, "model"),
          .architecture = required_field<std::string>(json, "architecture"),
          .pci_address = checked_field<std::string>(json, "pci_address").value_or(""),
          .compute_units = required_field<int>(json, "compute_units"),
          .warp_size = required_field<int>(json, "warp_size"),
          .memory_bytes = required_field<std::size_t>(json, "memory_bytes"),
          .pcie_generation = checked_field<int>(json, "pcie_generation"),
          .pcie_width = checked_field<int>(json, "pcie_width"),
          .links_up = checked_field<int>(json, "links_up"),
          .has_ecc_on = checked_field<bool>(json, "ecc_enabled"),
          .power_limit_watts = checked_field<double>(json, "power_limit_watts"),
          .is_busy = required_field<bool>(json, "busy"),
          .measured = rates_in(json, "measured"),
          .specified = rates_in(json, "specified"),
          .extremes = {.highest_celsius = checked_field<double>(json, "highest_temperature_celsius"),
                       .highest_watts = checked_field<double>(json, "highest_power_watts"),
                       .lowest_hertz = checked_field<double>(json, "lowest_clock_hertz"),
                       .highest_hertz = checked_field<double>(json, "highest_clock_hertz")},
          .tested_memory_bytes = checked_field<std::size_t>(json, "tested_memory_bytes"),
          .verified_products = checked_field<std::uint64_t>(json, "verified_products")};
}

NodeRecord read_node_file(const std::string& path) {
  if (std::filesystem::is_directory(path)) throw std::runtime_error("it is a directory");
  std::ifstream file(path);
  if (!file) throw std::runtime_error(std::strerror(errno));
  const Json json = Json::parse(file);
  if (!json.is_object() || json.value("format", Json()) != node_file_format)
    throw std::runtime_error("it is not a file that gpu-info check --save has written");
  if (const int version = required_field<int>(json, "version"); version != node_file_version)
    throw std::runtime_error("it has version " + std::to_string(version) +
                             ", and this release reads version 1");
  NodeRecord node = node_from_json(json);
  std::set<int> indices;
  for (const DeviceRecord& device : node.devices) indices.insert(device.index);
  if (indices.empty() || indices.size() != node.devices.size())
    reject_field("devices", "must list one or more, each once");
  return node;
}

}  // namespace

const DeviceRecord* NodeRecord::device(int index) const {
  const auto found = std::ranges::find(devices, index, &DeviceRecord::index);
  return found != devices.end() ? &*found : nullptr;
}

const LinkRecord* NodeRecord::link(int from, int to) const {
  for (const LinkRecord& candidate : links) {
    if (candidate.from == from && candidate.to == to) return &candidate;
  }
  return nullptr;
}

// ECC and retired pages take a little of the memory.
bool are_alike(const DeviceRecord& one, const DeviceRecord& other) {
  const auto [less, more] = std::minmax(one.memory_bytes, other.memory_bytes);
  return one.model == other.model && one.architecture == other.architecture &&
         one.compute_units == other.compute_units && one.warp_size == other.warp_size &&
         more - less <= more / 10;
}

Json to_json(const NodeRecord& node) {
  Json json{{"backend", node.backend},
            {"host", node.host},
            {"driver_version", text_or_null(node.driver_version)},
            {"hides_devices", node.hides_devices},
            {"devices", Json::array()},
            {"links", Json::array()}};
  for (const DeviceRecord& device : node.devices) json["devices"].push_back(device_json(device));
  for (const LinkRecord& link : node.links) {
    json["links"].push_back({{"from", link.from},
                             {"to", link.to},
                             {"direct", link.is_direct},
                             {"wiring", link.wiring},
                             {"measured_bytes_per_second", or_null(link.measured)},
                             {"specified_bytes_per_second", or_null(link.specified)}});
  }
  return json;
}

NodeRecord node_from_json(const Json& json) {
  NodeRecord node{.host = required_field<std::string>(json, "host"),
                  .backend = required_field<std::string>(json, "backend"),
                  .driver_version = checked_field<std::string>(json, "driver_version").value_or(""),
                  .hides_devices = required_field<bool>(json, "hides_devices")};
  for (const Json& device : required_list(json, "devices")) node.devices.push_back(device_from_json(device));
  for (const Json& link : required_list(json, "links")) {
    node.links.push_back({.from = required_field<int>(link, "from"),
                          .to = required_field<int>(link, "to"),
                          .is_direct = required_field<bool>(link, "direct"),
                          .wiring = required_field<std::string>(link, "wiring"),
                          .measured = checked_field<double>(link, "measured_bytes_per_second"),
                          .specified = checked_field<double>(link, "specified_bytes_per_second")});
  }
  return node;
}

void save_node(const std::string& path, const NodeRecord& node) {
  Json json{{"version", node_file_version}, {"format", node_file_format}};
  json.update(to_json(node));
  write_output_file(path, json_page(json));
}

NodeRecord load_node(const std::string& path) {
  try {
    return read_node_file(path);
  } catch (const Json::parse_error& error) {
    throw std::runtime_error("cannot read " + path + ": it is not JSON in UTF-8, from byte " +
                             std::to_string(error.byte) + " on");
  } catch (const std::exception& error) {
    throw std::runtime_error("cannot read " + path + ": " + error.what());
  }
}
