// Reading cells, one to a line, as numbers and as words.

#include <cmath>
#include <set>

#include "evenhand/base/text.hpp"
#include "evenhand/io/cells.hpp"
#include "fuzz/fuzz.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace evenhand;
  const std::string_view text = fuzz::as_text(data, size);
  io::Cells cells;
  for (std::size_t at = 0; at < size; at += cells.back().size() + 1) {
    cells.push_back(text.substr(at, text.find('\n', at) - at));
  }

  MarkEvidence evidence;
  evidence.add_column(cells);
  const NumberReader reader(evidence.verdict(size % 2 == 0 ? ',' : ';',
                                             evenhand::NumberStyle{size % 3 == 0, size % 5 == 0}));
  std::vector<double> values(cells.size());
  evenhand::NumberStyle style;
  const std::size_t read = reader.read_all(cells, values.data(), style);
  io::WordCoder coder;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const std::string_view cell = cells[row];
    const auto alone = reader.read(cell);
    fuzz::require(row > read || alone.has_value() == (row < read),
                  "a column stops at its first word");
    fuzz::require(
        row >= read || *alone == values[row] || (std::isnan(*alone) && std::isnan(values[row])),
        "a cell reads the same alone and in a column");
    const auto plain = plain_number(cell);
    fuzz::require(!plain || read_number(cell, '.') == plain,
                  "plain numbers read as the standard library's");
    const std::int32_t code = coder.code(cell, text.data() + size);
    fuzz::require(coder.texts()[code] == cell, "a code stands for its text");
    value_key(cell, alone);
  }
  fuzz::require(coder.texts().size() == std::set(cells.begin(), cells.end()).size(),
                "a text has one code");
  return 0;
}
