#pragma once

#include <any>
#include <memory>
#include <vector>

namespace evenhand {

/// Work that is done once and used by several fits. A `State` is made from its `State::Key`, and is
/// given no other option, so it cannot depend on one that the key leaves out.
class KeptStates {
 public:
  /// The state for this key, made by `State(owner, key)` on first use. It never moves.
  template <class State, class Owner>
  State& get(Owner& owner, const typename State::Key& key) {
    using Pointer = std::shared_ptr<Entry<State>>;
    for (const std::any& each : entries_) {
      const auto* entry = std::any_cast<Pointer>(&each);
      if (entry != nullptr && (*entry)->key == key) return (*entry)->state;
    }
    const Pointer made = std::make_shared<Entry<State>>(owner, key);
    entries_.emplace_back(made);
    return made->state;
  }

  void clear() { entries_.clear(); }

 private:
  template <class State>
  struct Entry {
    template <class Owner>
    Entry(Owner& owner, const typename State::Key& given) : key(given), state(owner, key) {}

    typename State::Key key;
    State state;
  };

  std::vector<std::any> entries_;
};

}  // namespace evenhand
