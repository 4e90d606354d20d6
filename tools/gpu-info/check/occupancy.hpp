// Whether someone else is using a device.
#pragma once

#include <polygpu/device.hpp>

#include <cstdint>
#include <string>

struct Occupancy {
  enum class State : std::uint8_t {
    free,
    held,     ///< Another process has it open, but runs nothing just now.
    working,  ///< Tests would disturb someone's job, and be disturbed by it.
  };

  State state = State::free;
  std::string evidence{};
};

/// For before this process has started the device. In a container the driver may give other numbers than
/// getpid() does, so later on this process cannot be told from the rest.
Occupancy find_occupancy(polygpu::Device device);

/// For afterwards: whether a job has come since.
Occupancy find_newcomers(polygpu::Device device);
