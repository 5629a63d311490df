// Finding the header and the rows of delimited text and JSON Lines.

#include "evenhand/io/csv/csv_grid.hpp"
#include "fuzz/read_all.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace evenhand;
  const std::string_view text = fuzz::as_text(data, size);
  fuzz::read_all(text, size);

  const io::Dialect dialect{size % 2 == 0 ? ',' : ' ', size % 4 < 2};
  const io::Grid grid(text, dialect, 1);
  fuzz::require(size > 2000 || io::whole_csv_rows(text, dialect) == grid.length(),
                "a chunk ends where the parser ends a row");
  return 0;
}
