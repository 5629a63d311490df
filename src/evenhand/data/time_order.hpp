#pragma once

#include <string_view>
#include <vector>

#include "evenhand/data/split.hpp"

/// Rows in the order of time, and splits that keep to it.
namespace evenhand {

/// Whether the text is a date, with or without a time, or a month or quarter of some year. Forms
/// that cannot be put in order, such as `03/04/2024`, count too. Times of day do not.
bool looks_like_date(std::string_view text);

/// The rows of a column of times that have one.
Rows rows_with_time(const Column& column);

/// Each row's rank among the distinct times, from 0. Every row must have one. Throws unless all are
/// numbers, or dates, or times of day, or periods, in a form that means one thing everywhere.
Buffer<std::int32_t> rank_times(const Column& column);

/// Holds out the latest rows, as near to `test_size` of them as can be without parting the rows of
/// one time or of one person. Throws if that is nowhere near. `people` may be empty.
Split split_by_time(Codes times, double test_size, Codes people);

/// Cuts the rows likewise into `count` + 1 blocks of about one size. Each block but the first is
/// held out once, from all before it. There are fewer folds, or none, if the times allow no more.
std::vector<Split> make_forward_folds(Codes times, Codes people, std::size_t count);

/// The positions that forward folds hold out, rising. There must be a fold.
Rows held_out_in(const std::vector<Split>& folds);

}  // namespace evenhand
