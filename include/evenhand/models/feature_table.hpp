#pragma once

#include <any>
#include <list>
#include <memory>
#include <vector>

#include "evenhand/data/matrix.hpp"
#include "evenhand/data/schema.hpp"

namespace evenhand {

/// Some people's features as named, typed columns with their missing values. It is what a learner
/// fits and what a scorer scores. Copies are cheap. One table serves one thread at a time.
class FeatureTable {
 public:
  /// The selected `rows` of `inputs`, which hold a column for each feature of `schema`.
  /// `given_scores` has an entry for each row of `inputs`, or none.
  FeatureTable(std::shared_ptr<const Schema> schema,
               std::shared_ptr<const std::vector<Column>> inputs, std::shared_ptr<const Rows> rows,
               Values given_scores = {});
  /// All the rows of its own columns.
  FeatureTable(std::shared_ptr<const Schema> schema, std::vector<Column> inputs);

  const std::shared_ptr<const Schema>& schema() const { return shared_->schema; }
  const std::vector<Feature>& features() const { return schema()->features(); }
  std::size_t rows() const { return shared_->rows->size(); }

  /// A numeric feature in its own units, NaN where it is missing.
  Buffer<double> numbers(std::size_t feature) const;
  /// A categorical feature as positions in its `levels`, -1 for one that training did not see.
  Buffer<std::int32_t> categories(std::size_t feature) const;
  /// The column that was given as `score`; empty if none was.
  Buffer<double> given_scores() const { return take(shared_->given_scores, positions()); }

  /// To read without a copy: row i of the table is row `positions()[i]` of each `column`, whose
  /// levels are its own.
  const Column& column(std::size_t feature) const { return *shared_->columns[feature]; }
  const Rows& positions() const { return *shared_->rows; }

  /// The same rows, each knowing its group, and with the `shift` that `encode` applies.
  FeatureTable with_groups(Buffer<std::int32_t> groups, std::shared_ptr<const Matrix> shift) const;
  /// Each row's group as the model numbers them. Null unless the model decides by group.
  const std::shared_ptr<const Buffer<std::int32_t>>& groups() const { return groups_; }
  const std::shared_ptr<const Matrix>& shift() const { return shift_; }

  /// A learner's own form of these columns, made by `Form(table)` once for all the fits and scores
  /// of the same rows. It must not depend on groups or the shift.
  template <class Form>
  const Form& as() const {
    for (const std::any& known : shared_->forms) {
      if (const auto* form = std::any_cast<Form>(&known)) return *form;
    }
    return *std::any_cast<Form>(&shared_->forms.emplace_back(Form(*this)));
  }

 private:
  struct Shared {
    std::shared_ptr<const Schema> schema;
    std::shared_ptr<const std::vector<Column>> inputs;
    std::shared_ptr<const Rows> rows;
    Values given_scores;
    std::vector<const Column*> columns;
    std::list<std::any> forms;
  };

  void find_columns();

  std::shared_ptr<Shared> shared_;
  std::shared_ptr<const Buffer<std::int32_t>> groups_;
  std::shared_ptr<const Matrix> shift_;
};

}  // namespace evenhand
