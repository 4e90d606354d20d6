// A program as plain data.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "machine.hpp"

namespace random_programs {

class Executor;
class Model;

/// One step of a program. It holds a value of any of the structs in operations/, and never changes.
class Operation {
 public:
  template <class Kind>
  explicit Operation(Kind kind) : held_(std::make_shared<const Holder<Kind>>(std::move(kind))) {}

  [[nodiscard]] std::string text() const { return held_->text(); }
  void run(Executor& executor) const { held_->run(executor); }
  void predict(Model& model) const { held_->predict(model); }

 private:
  struct Interface {
    virtual ~Interface() = default;
    [[nodiscard]] virtual std::string text() const = 0;
    virtual void run(Executor& executor) const = 0;
    virtual void predict(Model& model) const = 0;
  };

  template <class Kind>
  struct Holder final : Interface {
    explicit Holder(Kind value) : kind(std::move(value)) {}

    [[nodiscard]] std::string text() const override { return kind.text(); }
    void run(Executor& executor) const override { kind.run(executor); }
    void predict([[maybe_unused]] Model& model) const override {
      if constexpr (requires { kind.predict(model); }) kind.predict(model);
    }

    Kind kind;
  };

  std::shared_ptr<const Interface> held_;
};

/// What one host thread does. No two scripts share an object.
using Script = std::vector<Operation>;

struct RandomProgram {
  Machine machine;
  std::vector<Script> threads;
  /// Runs on the healthy devices, once the threads have ended and every device has been waited for.
  Script health_check;
};

std::string to_text(const RandomProgram& program);

}  // namespace random_programs
