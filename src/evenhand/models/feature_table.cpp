#include "evenhand/models/feature_table.hpp"

#include <unordered_map>

namespace evenhand {

FeatureTable::FeatureTable(std::shared_ptr<const Schema> schema,
                           std::shared_ptr<const std::vector<Column>> inputs,
                           std::shared_ptr<const Rows> rows, Values given_scores)
    : shared_(std::make_shared<Shared>(
          Shared{std::move(schema), std::move(inputs), std::move(rows), given_scores})) {
  find_columns();
}

FeatureTable::FeatureTable(std::shared_ptr<const Schema> schema, std::vector<Column> inputs)
    : shared_(std::make_shared<Shared>(Shared{std::move(schema)})) {
  shared_->rows = std::make_shared<const Rows>(all_rows(inputs.front().size()));
  shared_->inputs = std::make_shared<const std::vector<Column>>(std::move(inputs));
  find_columns();
}

void FeatureTable::find_columns() {
  std::unordered_map<std::string_view, const Column*> by_name;
  for (const Column& input : *shared_->inputs) by_name.emplace(input.name, &input);
  for (const Feature& feature : features()) shared_->columns.push_back(by_name.at(feature.name));
}

Buffer<double> FeatureTable::numbers(std::size_t feature) const {
  if (features()[feature].withheld) return Buffer<double>(rows(), kMissing);
  return take(column(feature).numbers, positions());
}

Buffer<std::int32_t> FeatureTable::categories(std::size_t feature) const {
  Buffer<std::int32_t> codes = take(column(feature).codes, positions());
  recode(codes, schema()->scored_levels(feature, column(feature)));
  return codes;
}

FeatureTable FeatureTable::with_groups(Buffer<std::int32_t> groups,
                                       std::shared_ptr<const Matrix> shift) const {
  FeatureTable table = *this;
  table.groups_ = std::make_shared<const Buffer<std::int32_t>>(std::move(groups));
  table.shift_ = std::move(shift);
  return table;
}

}  // namespace evenhand
