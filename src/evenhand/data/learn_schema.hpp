#pragma once

#include <memory>

#include "evenhand/data/headcount.hpp"
#include "evenhand/data/schema.hpp"

namespace evenhand {

/// Learns a feature from the selected rows alone, which are in rising order. `row_weights` are
/// those of the selected rows. Whatever would rest on too few people is left out of it.
Feature learn_feature(const Column& column, const Rows& rows, const RowWeights& row_weights,
                      const Privacy& privacy = {});

/// The same for each of the named inputs.
std::shared_ptr<const Schema> learn_schema(const std::vector<Column>& inputs,
                                           const std::vector<std::string>& names, const Rows& rows,
                                           const RowWeights& row_weights,
                                           const Privacy& privacy = {});

/// So few values are categories, however few the people.
inline constexpr std::size_t kMostPlainCategories = 20;

/// Whether a column of words names people or holds free text rather than categories: it has over
/// 20 values and one for every two people, or over 1,000 and one for every ten.
bool looks_like_identifier(const Feature& feature, double people);

}  // namespace evenhand
