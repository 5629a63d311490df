#pragma once

#include <string>

#include "evenhand/io/csv/text_chunks.hpp"
#include "evenhand/io/xlsx/workbook_cells.hpp"

namespace evenhand::io {

struct SheetText {
  /// Tab-separated, with row n on line n.
  Text text;
  /// Whether some formula has no stored result.
  bool uncalculated = false;
};

/// Reads the sheet in `part`, or with `head_only` enough of it to find its header. A cell that is
/// merged down over several rows gives its value to each.
SheetText read_sheet(const Archive& archive, const std::string& part, const CellReader& cells,
                     bool head_only);

}  // namespace evenhand::io
