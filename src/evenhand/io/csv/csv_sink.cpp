#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evenhand/base/text.hpp"
#include "evenhand/data/numbers.hpp"
#include "evenhand/io/csv/csv_grid.hpp"
#include "evenhand/io/formats.hpp"
#include "evenhand/io/output_file.hpp"

namespace evenhand::io {
namespace {

// Whether a spreadsheet would run the cell. A signed number or a bare sign is only a value.
bool is_formula(std::string_view cell) {
  cell = trim(cell);
  if (cell.size() < 2) return false;
  if (cell.front() == '=' || cell.front() == '@') return true;
  return (cell.front() == '-' || cell.front() == '+') && !is_any_number(cell);
}

void append_text(fmt::memory_buffer& out, std::string_view cell) {
  // Any separator is quoted, since a spreadsheet may split on another than ours.
  const bool quoted = std::ranges::any_of(cell, [](char letter) {
    return letter == ',' || letter == ';' || letter == '"' || (letter >= '\t' && letter <= '\r');
  });
  const bool formula = is_formula(cell);
  if (!quoted && !formula) return out.append(cell);
  const std::string safe = std::string(formula ? "'" : "").append(cell);
  out.append(quoted ? in_quotes(safe) : safe);
}

std::string written_text(std::string_view cell) {
  fmt::memory_buffer out;
  append_text(out, cell);
  return fmt::to_string(out);
}

class CsvSink : public Sink {
 public:
  CsvSink(const std::string& path, char separator) : file_(path), separator_(separator) {}

  InOrder write(Batch&& batch) override {
    return [this, header = header_line(batch), rows = format_rows(batch)] {
      if (!std::exchange(started_, true)) file_.append(header);
      file_.append({rows->data(), rows->size()});
    };
  }

  void finish() override { file_.commit(); }

 private:
  std::string header_line(const Batch& batch) const {
    std::vector<std::string> names;
    if (!batch.ids.name.empty()) names.push_back(written_text(batch.ids.name));
    for (const Column& column : batch.columns) names.push_back(written_text(column.name));
    return join(names, {&separator_, 1}) + '\n';
  }

  std::shared_ptr<fmt::memory_buffer> format_rows(const Batch& batch) const {
    std::vector<std::vector<std::string>> words(batch.columns.size());
    for (std::size_t c = 0; c < words.size(); ++c) {
      for (const Level& level : batch.columns[c].levels)
        words[c].push_back(written_text(level.text));
    }
    const Identifiers& ids = batch.ids;
    auto rows = std::make_shared<fmt::memory_buffer>();
    fmt::memory_buffer& out = *rows;
    out.reserve(batch.rows * 16 * (words.size() + 1));
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const std::size_t start = out.size();
      if (!ids.name.empty()) {
        if (ids.whole_numbers) {
          const fmt::format_int digits(ids.numbers[row]);
          out.append(digits.data(), digits.data() + digits.size());
        } else {
          const std::size_t begin = row == 0 ? 0 : ids.ends[row - 1];
          append_text(out, std::string_view(ids.letters).substr(begin, ids.ends[row] - begin));
        }
        out.push_back(separator_);
      }
      for (std::size_t c = 0; c < words.size(); ++c) {
        const Column& column = batch.columns[c];
        if (!column.numeric) {
          out.append(words[c][column.codes[row]]);
        } else if (!std::isnan(column.numbers[row])) {
          fmt::format_to(fmt::appender(out), FMT_COMPILE("{}"), column.numbers[row] + 0.0);
        }
        out.push_back(separator_);
      }
      if (out.size() > start) out.resize(out.size() - 1);
      if (out.size() == start) out.append(std::string_view("\"\""));  // an empty line is no row
      out.push_back('\n');
    }
    return rows;
  }

  OutputFile file_;
  char separator_;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<Sink> open_csv_sink(const std::string& path, char separator) {
  return std::make_unique<CsvSink>(path, separator);
}

}  // namespace evenhand::io
