#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "evenhand/data/classes.hpp"
#include "evenhand/models/model.hpp"
#include "evenhand/study/json.hpp"
#include "evenhand/study/options.hpp"

namespace evenhand {

/// The format that is written. Every earlier one must still be read.
inline constexpr int kModelFormat = 1;

/// What the training rows were like, for comparison with a later cohort. It holds no row.
struct TrainingProfile {
  struct GapSeen {
    std::string criterion;
    double value = 0;
    double low = 0;
    double high = 0;
    /// The keys of the group that was highest.
    std::vector<std::string> highest;
  };
  struct Division {
    std::vector<std::string> columns;
    std::vector<Group> groups;
    Vector shares;
    std::vector<GapSeen> gaps;
  };
  /// A numeric input, or the score column: the shares in the bands of `band_of`.
  struct Histogram {
    std::string name;
    Vector edges;
    Vector shares;
  };

  double people = 0;
  /// Kish's size.
  double effective_size = 0;
  std::vector<Division> divisions;
  std::vector<Histogram> histograms;
};

/// A model with all that is needed to use it on another file.
struct SavedModel {
  Model model;
  /// The roles of the columns in training, less exclusions and feature patterns.
  Roles roles;
  Classes classes;
  /// The method, criterion and tolerance, and the method's own options, as they would be typed.
  Settings settings;
  TrainingProfile profile;
};

/// Versioned JSON. Reading it back and writing it again gives the same bytes. Throws for a model
/// of a user's own learner, unless `without_scorer`: the host must then keep the scorer itself.
std::string model_text(const SavedModel& saved, bool without_scorer = false);

/// Refuses, with the reason, text that is damaged, cut short or of a newer format. `name` stands
/// for it in messages. `scorer` completes text that was written without one.
std::shared_ptr<const SavedModel> parse_model(std::string_view text, std::string_view name,
                                              std::shared_ptr<const Scorer> scorer = nullptr);

std::shared_ptr<const SavedModel> load_model(const std::string& path);

/// A digest of a model's JSON that ignores spacing, the order of keys and the "checksum" key.
std::string model_checksum(const Json& json);

}  // namespace evenhand
