#pragma once

#include <algorithm>
#include <any>
#include <vector>

namespace evenhand {

/// The options that methods or learners declare for themselves: one struct for each owner, found
/// by its type. Such a struct has its defaults as initialisers, and an `operator==`.
class OwnOptions {
 public:
  template <class Owned>
  const Owned& get() const {
    for (const Entry& entry : entries_) {
      if (const auto* found = std::any_cast<Owned>(&entry.value)) return *found;
    }
    static const Owned kDefaults{};
    return kDefaults;
  }

  /// The reference lasts until the next call.
  template <class Owned>
  Owned& edit() {
    for (Entry& entry : entries_) {
      if (auto* found = std::any_cast<Owned>(&entry.value)) return *found;
    }
    entries_.push_back({Owned{}, [](const OwnOptions& one, const OwnOptions& other) {
                          return one.get<Owned>() == other.get<Owned>();
                        }});
    return *std::any_cast<Owned>(&entries_.back().value);
  }

  bool operator==(const OwnOptions& other) const {
    const auto agrees = [&](const Entry& entry) { return entry.same_in(*this, other); };
    return std::ranges::all_of(entries_, agrees) && std::ranges::all_of(other.entries_, agrees);
  }

 private:
  struct Entry {
    std::any value;
    bool (*same_in)(const OwnOptions&, const OwnOptions&);
  };

  std::vector<Entry> entries_;
};

}  // namespace evenhand
