#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "evenhand/models/scorer.hpp"

namespace evenhand {

/// A model with all that is needed to use it on another file.
struct SavedModel;

/// Versioned JSON. Reading it back and writing it again gives the same bytes. Throws for a scorer
/// that cannot be saved, unless `without_scorer`: the host must then keep the scorer itself.
std::string model_text(const SavedModel& saved, bool without_scorer = false);

/// Refuses, with the reason, text that is damaged, cut short or of a newer format. `name` stands
/// for it in messages. `scorer` completes text that was written without one.
std::shared_ptr<const SavedModel> parse_model(std::string_view text, std::string_view name,
                                              std::shared_ptr<const Scorer> scorer = nullptr);

std::shared_ptr<const SavedModel> load_model(const std::string& path);

}  // namespace evenhand
