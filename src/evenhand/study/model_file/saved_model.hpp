#pragma once

#include "evenhand/analyses/drift.hpp"
#include "evenhand/data/classes.hpp"
#include "evenhand/models/model.hpp"
#include "evenhand/study/model_file.hpp"
#include "evenhand/study/options.hpp"

namespace evenhand {

/// The format that is written. Every earlier one must still be read.
inline constexpr int kModelFormat = 2;

struct SavedModel {
  Model model;
  /// The roles of the columns in training, less exclusions and feature patterns.
  Roles roles;
  Classes classes;
  /// The method, criterion and tolerance, and the method's own options, as they would be typed.
  Settings settings;
  TrainingProfile profile;
  /// Whether values that share a name are one of its groups. In format 1 they are not.
  bool merges_names = true;
  /// Whether `compare` chose it, and its held-out rows then exceeded the limits.
  bool held_out_exceeds = false;
};

/// A digest of a model's JSON that ignores spacing, the order of keys and the "checksum" key.
std::string model_checksum(const Json& json);

}  // namespace evenhand
