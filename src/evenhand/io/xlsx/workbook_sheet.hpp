#pragma once

#include <string>

#include "evenhand/io/csv/text_chunks.hpp"
#include "evenhand/io/xlsx/workbook_cells.hpp"

namespace evenhand::io {

/// Reads the sheet in `part`, or with `head_only` enough of it to find its header. A cell that is
/// merged down over several rows gives its value to each. The text is tab-separated, with row n on
/// line n.
Text read_sheet(const Archive& archive, const std::string& part, const CellReader& cells,
                bool head_only);

}  // namespace evenhand::io
