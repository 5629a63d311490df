#pragma once

#include "evenhand/data/column.hpp"

/// Whether the numbers of a column are in the units that a model was trained on.
namespace evenhand {

/// What training showed of the size of a column's numbers, zeros aside. The sizes are powers of
/// two, so that none is a person's own value.
struct Magnitudes {
  /// One in twenty at most was smaller, and it is at most a sixteenth of the middle one.
  double low = 0;
  double middle = 0;
  /// Fewer than `min_cell` were as large. 0 if too few were known.
  double high = 0;
  /// Whether they were written with a percent sign.
  bool percent = false;
};

/// `persons` is empty unless some have several rows.
Magnitudes learn_magnitudes(Values numbers, Codes persons, const NumberStyle& style,
                            double min_cell);

/// Counts of a later column's numbers, zeros aside, which can be added up over batches.
struct MagnitudeCounts {
  double all = 0;
  double zeros = 0;
  double too_small = 0;
  double too_large = 0;
  double far_too_large = 0;
  /// Those that would fit if they had a percent sign, or had none.
  double wrong_sign = 0;
  /// Those among them that lack the sign while others beside them have it.
  double stray = 0;

  void add(const MagnitudeCounts& more);
};

/// How many of all the rows are well beyond any usual size, as 999 is for an age.
double count_outsized(const Column& column, const Magnitudes& trained);

/// `limit` is a size that no training row can have reached, or 0 if none is known.
MagnitudeCounts count_magnitudes(const Column& column, const Magnitudes& trained, double limit);

enum class Units { alike, larger, smaller, percent_sign };

/// Anything but `alike` only if it is plain: one person may well be unusual.
Units compare_units(const MagnitudeCounts& counts);

}  // namespace evenhand
