#pragma once

#include <memory>

#include "evenhand/data/design.hpp"
#include "evenhand/data/roles.hpp"

namespace evenhand {

class Scorer {
 public:
  virtual ~Scorer() = default;
  /// For each row, the probability of the positive class, or the prediction in the label's units.
  virtual Buffer<double> score(const Design& design) const = 0;
};

/// What a learner is given to fit.
struct Lesson {
  Task task;
  /// Its last column is all ones, for an intercept. `Design::read_row` gives its entries.
  const Design& design;
  Values labels;
  /// Empty if all are 1.
  Values weights;
  /// A scorer that this learner fitted to a similar lesson, as a starting point; may be null.
  const Scorer* near = nullptr;
};

class Learner {
 public:
  virtual ~Learner() = default;
  virtual std::shared_ptr<const Scorer> fit(const Lesson& lesson) const = 0;
  /// If false, it and its scorers are called only on the thread that started the command.
  virtual bool thread_safe() const = 0;
  /// Whether its scorers can go into a model file.
  virtual bool can_be_saved() const { return false; }
};

}  // namespace evenhand
