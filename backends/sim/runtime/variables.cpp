// Each device's instances of the program's variables, and the runtime calls that name them.
#include "sim/runtime/variables.hpp"

#include <polygpu/sim/variables.hpp>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <utility>

namespace polygpu::sim {
namespace {

struct DeclaredVariable {
  std::byte* original;  ///< The program's own object, whose address is the variable's symbol.
  Storage storage;
  std::vector<std::byte> initial;              ///< Its bytes when it was declared.
  std::vector<const volatile void*> pointees;  ///< The originals that its initializer names.
};

/// Owns the list of the program's __device__, __constant__ and __managed__ variables. Any thread may use it.
/// mutex_ guards the containers; an entry never changes or goes, so it is read without. It is apart from the
/// machine, since variables are declared while the program loads, which must start nothing.
class VariableRegistry {
 public:
  static VariableRegistry& instance() {
    static VariableRegistry& kept = *new VariableRegistry;
    return kept;
  }

  void add(std::byte* original, std::size_t bytes, Storage storage, Pointees pointees) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = by_start_.try_emplace(
        original, DeclaredVariable{original, storage, {original, original + bytes}, pointees});
    if (!is_new || storage != Storage::managed) return;
    new_managed_.push_back(&entry->second);
    has_new_managed_ = true;
  }

  const DeclaredVariable* containing(const void* address) {
    const std::scoped_lock lock(mutex_);
    const auto* byte = static_cast<const std::byte*>(address);
    const auto after = by_start_.upper_bound(byte);
    if (after == by_start_.begin()) return nullptr;
    const DeclaredVariable& candidate = std::prev(after)->second;
    return std::less{}(byte, candidate.original + candidate.initial.size()) ? &candidate : nullptr;
  }

  /// The managed variables that were added since the last call. Every runtime call asks, so "none" takes no
  /// lock.
  std::vector<const DeclaredVariable*> take_new_managed() {
    if (!has_new_managed_.exchange(false)) return {};
    const std::scoped_lock lock(mutex_);
    return std::exchange(new_managed_, {});
  }

 private:
  std::mutex mutex_;
  std::map<const std::byte*, DeclaredVariable> by_start_;
  std::vector<const DeclaredVariable*> new_managed_;
  std::atomic<bool> has_new_managed_ = false;
};

std::byte* instance_on(Machine& machine, Device& device, const DeclaredVariable& variable);

/// The variable that a pointer in `holder` points into. The end of one original may be the start of another,
/// and then the one that the initializer names is meant.
const DeclaredVariable* target_of(const std::byte* pointer, const DeclaredVariable& holder) {
  const auto is_named = [&](const DeclaredVariable* variable) {
    return variable != nullptr && std::ranges::count(holder.pointees, variable->original) != 0;
  };
  const DeclaredVariable* inside = VariableRegistry::instance().containing(pointer);
  if (holder.pointees.empty() || is_named(inside)) return inside;
  const DeclaredVariable* before = VariableRegistry::instance().containing(pointer - 1);
  return is_named(before) ? before : inside;
}

/// Gives an instance its initial bytes. An initializer that took another variable's address got the
/// original's, so each word that points into an original is moved to that variable's instance on this device.
void initialize_instance(Machine& machine, Device& device, const DeclaredVariable& variable,
                         std::byte* instance) {
  std::memcpy(instance, variable.initial.data(), variable.initial.size());
  for (std::size_t at = 0; at + sizeof(void*) <= variable.initial.size(); at += sizeof(void*)) {
    std::byte* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), instance + at, sizeof pointer);
    const DeclaredVariable* target = pointer != nullptr ? target_of(pointer, variable) : nullptr;
    if (target == nullptr) continue;
    pointer = instance_on(machine, device, *target) + (pointer - target->original);
    std::memcpy(instance + at, static_cast<const void*>(&pointer), sizeof pointer);
  }
}

std::byte* instance_on(Machine& machine, Device& device, const DeclaredVariable& variable) {
  if (variable.storage == Storage::managed) return variable.original;
  AddressSpace::Entry& instance = device.variables[variable.original];
  if (!instance) {
    instance = machine.memory.add(
        std::make_shared<Allocation>(Allocation::Kind::variable, device, variable.initial.size()));
    initialize_instance(machine, device, variable, instance->data);
  }
  return instance->data;
}

struct SymbolInstance {
  std::byte* data = nullptr;
  std::size_t bytes = 0;
};

/// Finds the current device's instance, which must hold `bytes` at `offset`, and goes on with `use`.
template <class Use>
Error with_symbol(const void* original, std::size_t bytes, std::size_t offset, Use use) {
  SymbolInstance symbol;
  const Error error = api([&](Call& call) {
    const DeclaredVariable* variable = VariableRegistry::instance().containing(original);
    require(variable != nullptr && variable->original == original, polygpuSimErrorInvalidSymbol);
    const std::size_t size = variable->initial.size();
    require(offset <= size && bytes <= size - offset);
    symbol = {instance_on(call.machine, call.current_device(), *variable) + offset, size};
  });
  if (error != polygpuSimSuccess) return error;
  return use(symbol);
}

/// Whether a copy of that kind can have a variable at one end. `with_host` is the kind whose other end is the
/// host.
bool is_symbol_direction(polygpuSimMemcpyKind kind, polygpuSimMemcpyKind with_host) {
  if (kind == polygpuSimMemcpyDefault) return !Machine::instance().config.is_amd();
  return kind == with_host || kind == polygpuSimMemcpyDeviceToDevice;
}

template <class T>
Error store_symbol_result(T* destination, std::type_identity_t<T> value) {
  return api([&](Call&) { output(destination) = value; });
}

}  // namespace

void declare_variable(const volatile void* original, std::size_t bytes, Storage storage, Pointees pointees) {
  const backend::Unobserved unobserved;
  VariableRegistry::instance().add(static_cast<std::byte*>(const_cast<void*>(original)), bytes, storage,
                                   pointees);
}

void* instance_at(const volatile void* original) {
  const backend::Unobserved unobserved;
  void* address = const_cast<void*>(original);
  const DeclaredVariable* variable = VariableRegistry::instance().containing(address);
  if (variable == nullptr || worker_device == nullptr) return address;
  Machine& machine = Machine::instance();
  const Lock lock(machine.mutex);
  return instance_on(machine, *worker_device, *variable);
}

void register_managed_variables(Machine& machine) {
  for (const DeclaredVariable* variable : VariableRegistry::instance().take_new_managed()) {
    machine.memory.add(std::make_shared<Allocation>(Allocation::Kind::managed_variable,
                                                    machine.devices.front(), variable->initial.size(),
                                                    variable->original));
  }
}

void reset_variables(Machine& machine, Device& device) {
  for (const auto& [original, instance] : device.variables)
    initialize_instance(machine, device, *VariableRegistry::instance().containing(original), instance->data);
}

}  // namespace polygpu::sim

using namespace polygpu::sim;

polygpuSimError_t polygpuSimGetSymbolAddress(void** memory, const void* symbol) {
  return with_symbol(symbol, 0, 0,
                     [&](SymbolInstance found) { return store_symbol_result(memory, found.data); });
}

polygpuSimError_t polygpuSimGetSymbolSize(std::size_t* bytes, const void* symbol) {
  return with_symbol(symbol, 0, 0,
                     [&](SymbolInstance found) { return store_symbol_result(bytes, found.bytes); });
}

polygpuSimError_t polygpuSimMemcpyToSymbol(const void* symbol, const void* from, std::size_t bytes,
                                           std::size_t offset, polygpuSimMemcpyKind kind) {
  if (!is_symbol_direction(kind, polygpuSimMemcpyHostToDevice))
    return note_result(polygpuSimErrorInvalidMemcpyDirection);
  return with_symbol(symbol, bytes, offset,
                     [&](SymbolInstance found) { return polygpuSimMemcpy(found.data, from, bytes, kind); });
}

polygpuSimError_t polygpuSimMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t bytes,
                                                std::size_t offset, polygpuSimMemcpyKind kind,
                                                polygpuSimStream_t stream) {
  if (!is_symbol_direction(kind, polygpuSimMemcpyHostToDevice))
    return note_result(polygpuSimErrorInvalidMemcpyDirection);
  return with_symbol(symbol, bytes, offset, [&](SymbolInstance found) {
    return polygpuSimMemcpyAsync(found.data, from, bytes, kind, stream);
  });
}

polygpuSimError_t polygpuSimMemcpyFromSymbol(void* to, const void* symbol, std::size_t bytes,
                                             std::size_t offset, polygpuSimMemcpyKind kind) {
  if (!is_symbol_direction(kind, polygpuSimMemcpyDeviceToHost))
    return note_result(polygpuSimErrorInvalidMemcpyDirection);
  return with_symbol(symbol, bytes, offset,
                     [&](SymbolInstance found) { return polygpuSimMemcpy(to, found.data, bytes, kind); });
}

polygpuSimError_t polygpuSimMemcpyFromSymbolAsync(void* to, const void* symbol, std::size_t bytes,
                                                  std::size_t offset, polygpuSimMemcpyKind kind,
                                                  polygpuSimStream_t stream) {
  if (!is_symbol_direction(kind, polygpuSimMemcpyDeviceToHost))
    return note_result(polygpuSimErrorInvalidMemcpyDirection);
  return with_symbol(symbol, bytes, offset, [&](SymbolInstance found) {
    return polygpuSimMemcpyAsync(to, found.data, bytes, kind, stream);
  });
}
