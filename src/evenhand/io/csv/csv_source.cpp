
#include <algorithm>

#include "evenhand/base/text.hpp"
#include "evenhand/io/csv/csv_rows.hpp"
#include "evenhand/io/formats.hpp"
#include "evenhand/io/limits.hpp"

namespace evenhand::io {
namespace {

class CsvSource : public TableSource {
 public:
  CsvSource(const InputFile& input, Text text, CsvLayout layout)
      : TableSource(input), text_(std::move(text)), layout_(std::move(layout)) {
    header_ = Header(layout_.names, input.name);
    header_.names.erase(header_.names.begin(), header_.names.begin() + layout_.margin);
    header_.places.erase(header_.places.begin(), header_.places.begin() + layout_.margin);
  }

  std::string locate(std::size_t row) override {
    std::size_t offset = text_.bytes->size();
    read_until(chunk_size(), [&](const DataRows& rows) {
      if (row < rows.count()) {
        offset = rows.offset_of(row);
        return true;
      }
      row -= rows.count();
      return false;
    });
    return text_.place(offset);
  }

  SourceFacts facts() const override {
    SourceFacts facts = TableSource::facts();
    const auto count = [&](std::string reason, std::size_t rows) {
      if (rows > 0) facts.skipped.emplace_back(std::move(reason), rows);
    };
    count("totals line", omissions_.totals + text_.totals);
    count("repeated header", omissions_.repeated_headers);
    count("note below the table", omissions_.footnotes);
    const auto note = [&](std::size_t rows, std::string_view kind, std::string_view where) {
      if (rows == 0) return;
      facts.notes.push_back(Message("rows_passed_over", "Passed over {} {}{}{} {} {}.",
                                    count_text(rows), kind, text_.unit(), rows == 1 ? "" : "s",
                                    where, input_.name)
                                .about_nobody());
    };
    note(layout_.titles, "", "above the table in");
    note(omissions_.empty_rows, "empty ", "in");
    if (omissions_.like_totals > 0) {
      facts.notes.push_back(
          Message("like_totals",
                  "A last row of {} has a word such as Total or Average but no clear sums, and is "
                  "read as a person. If it is not one, remove it.",
                  input_.name)
              .about_nobody());
    }
    return facts;
  }

 private:
  std::string form() const override { return {layout_.dialect.separator, text_.sheet ? 's' : 't'}; }

  std::size_t chunk_size() const {
    return std::clamp(layout_.width * 1024, kMebibyte, 4 * kMebibyte);
  }

  ChunkReader chunks(std::size_t size) const {
    return {text_, layout_.body, size,
            [this](std::string_view text) { return whole_csv_rows(text, layout_.dialect); }};
  }

  std::function<OrderedTask()> tasks(const Request& request, const Deliver& deliver) override {
    omissions_ = {};
    return [this, &request, &deliver, reader = chunks(chunk_size())]() mutable -> OrderedTask {
      auto next = reader.next();
      if (!next) return {};
      return [this, &request, &deliver, chunk = std::make_shared<Chunk>(std::move(*next))] {
        text_.require_utf8(chunk->text(), chunk->offset);
        std::vector<InOrder> steps;
        for (std::size_t start = 0; start < chunk->letters.size();) {
          const DataRows rows(text_, layout_, *chunk, start);
          steps.push_back(deliver([&] { return read_batch(rows, request); }, chunk->done));
          steps.emplace_back([this, more = rows.omissions()] { omissions_ += more; });
          start = rows.end();
        }
        return steps;
      };
    };
  }

  void require_results(const DataRows& rows, const std::string& name, std::size_t place) const {
    if (!text_.has_uncalculated) return;
    Cells cells;
    rows.column(place, cells);
    const auto formula =
        std::ranges::find_if(cells, [](auto cell) { return cell.starts_with('='); });
    if (formula == cells.end()) return;
    throw text_.fault(rows.offset_of(formula - cells.begin()),
                      Message("uncalculated_formulas",
                              "column {} holds a formula that was never calculated. Open and save "
                              "the workbook in a spreadsheet program first.",
                              quote(name)));
  }

  Batch read_batch(const DataRows& rows, const Request& request) const {
    Cells cells;
    return assemble_batch(
        header_, request, rows.count(),
        [&](const std::string& name, std::size_t place, ReadAs as) {
          require_results(rows, name, place);
          return rows.read(name, place, as, *numbers_, cells);
        },
        [&](const std::string& name, std::size_t place) {
          require_results(rows, name, place);
          rows.column(place, cells);
          return identifiers_from_cells(name, cells);
        });
  }

  // Reads on the calling thread alone, until `enough` says so.
  void read_until(std::size_t size, const std::function<bool(const DataRows&)>& enough) const {
    ChunkReader reader = chunks(size);
    while (const auto chunk = reader.next()) {
      for (std::size_t start = 0; start < chunk->letters.size();) {
        const DataRows rows(text_, layout_, *chunk, start);
        if (enough(rows)) return;
        start = rows.end();
      }
    }
  }

  // The first stretch of the file that holds any evidence settles the decimal mark.
  Notation find_notation() const override {
    if (given_mark_ || text_.stores_fractions) return TableSource::find_notation();
    MarkEvidence evidence;
    Cells cells;
    read_until(chunk_size() / 64, [&](const DataRows& rows) {
      for (std::size_t place = 0; place < layout_.names.size(); ++place) {
        rows.column(place, cells);
        evidence.add_column(cells);
      }
      return evidence.found();
    });
    return evidence.verdict(layout_.dialect.separator, usual_);
  }

  Text text_;
  CsvLayout layout_;

  Omissions omissions_;
};

}  // namespace

std::unique_ptr<TableSource> open_csv(const InputFile& input, Text text, CsvLayout layout) {
  return std::make_unique<CsvSource>(input, std::move(text), std::move(layout));
}

}  // namespace evenhand::io
