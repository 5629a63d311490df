#pragma once

#include <string>
#include <vector>

#include "evenhand/study/options.hpp"

/// Tells a host which columns a command reads, so that it prepares or fetches no others.
namespace evenhand {

struct SavedModel;

/// Whether the command may read columns that no option and no model names.
bool reads_features(Command command, const Options& options);

/// For each of `columns`, whether an option or the model names it. `model` may be null.
std::vector<bool> named_among(const std::vector<std::string>& columns, const Options& options,
                              const SavedModel* model);

/// A column in which the rows of one cell must agree. The cell shows their highest value.
struct CellKey {
  enum class Agree {
    in_value,
    /// In which of `edges` they reach.
    in_band,
    /// In their sign, which is enough to find the weights that cannot be used.
    as_weights,
    /// In their sign, and in whether they are whole.
    as_counts,
  };
  std::size_t column;
  Agree agree = Agree::in_value;
  std::vector<double> edges;
};

/// How to sum a table into cells whose audit, with `Roles::summed`, is that of the table itself.
/// Throws for an audit that needs each row.
std::vector<CellKey> plan_cells(const std::vector<std::string>& columns, const Options& options);

}  // namespace evenhand
