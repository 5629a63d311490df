#pragma once

#include <string_view>

#include "evenhand/data/column.hpp"

/// What a column is, by its name and its own values.
namespace evenhand {

/// Whether a whole word of the name is sex, race, age or another trait that laws protect.
bool names_protected_trait(std::string_view name);

/// Whether the `sample` of rows holds dates: as words, or as numbers such as 20240327.
bool holds_dates(const Column& column, const Rows& sample);

/// Whether `rows` hold whole numbers that are nearly all distinct, and named or spread like ids.
/// `sample` is a part of them, which settles most columns.
bool holds_id_numbers(const Column& column, const Rows& rows, const Rows& sample);

}  // namespace evenhand
