// Seeded operands, and what calls do to them, in a form that can be held against a GPU's record.
#pragma once

#include <initializer_list>
#include <random>
#include <string>
#include <vector>

#include "dialect.hpp"

/// What all trials of one routine have done.
struct Outcome {
  std::string name;
  std::string statuses{};  ///< A letter for each trial: 'a' for success, and so on by the status's number.
  double digest = 0;       ///< A weighted sum of the changes to all elements.
  double magnitude = 0;    ///< The sum of their sizes, by which rounding errors are judged.
};

/// The standard's distributions differ between its libraries, but its engines do not.
class Dice {
 public:
  explicit Dice(const std::string& seed) {
    std::seed_seq letters(seed.begin(), seed.end());
    engine_.seed(letters);
  }

  int between(int least, int greatest) {
    return least + static_cast<int>(engine_() % static_cast<unsigned>(greatest - least + 1));
  }
  double fraction() { return between(0, 1 << 20) / double{1 << 20}; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }

 private:
  std::minstd_rand engine_;
};

/// One call. Its operands are in pinned memory, which serves in both pointer modes. One trial lasts at a
/// time.
class Trial {
 public:
  /// Each operand has that many elements.
  Trial(Outcome& outcome, int elements);

  /// It starts with `first_parts`. The other numbers follow from its name, so the order in which operands are
  /// made is of no account. They are far from 0, and in narrow types such that a product keeps them exact.
  void* operand(const char* name, cudaDataType type, const std::vector<double>& first_parts = {});
  /// Points to the two halves of a new operand.
  void** list(const char* name, cudaDataType type);

  /// Waits for the call, and adds what it did to the outcome.
  void finish(int status);

  Dice dice;

 private:
  struct Memory {
    void* first;
    cudaDataType type;
    std::vector<double> before;  ///< With the two parts of a complex number in turn.
    Dice weights;
  };

  void* allocate(std::size_t bytes);

  Outcome& outcome_;
  std::size_t elements_;
  std::size_t allocated_ = 0;
  std::vector<Memory> operands_;
};

std::vector<Outcome> try_routines();
std::vector<Outcome> try_lt_products();
int make_mistake(const std::string& name);
