#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "evenhand/base/text.hpp"
#include "evenhand/io/arrow_columns.hpp"
#include "evenhand/io/formats.hpp"
#include "evenhand/io/limits.hpp"
#include "evenhand/io/table_source.hpp"
#include "evenhand/io/text_chunks.hpp"

// Arrow's JSON reader fails on a column that changes type, so simdjson parses the lines instead.
namespace evenhand::io {
namespace {

using JsonValue = simdjson::ondemand::value;

// Distinct keys in order of arrival. Lines nearly always repeat the order of the line before.
class JsonKeys {
 public:
  std::size_t place(std::string_view key) {
    if (next_ >= keys_.size()) next_ = 0;
    if (keys_.empty() || keys_[next_] != key) {
      const auto found = places_.find(key);
      next_ = found == places_.end() ? keys_.size() : found->second;
      if (next_ == keys_.size()) places_.emplace(keys_.emplace_back(key), next_);
    }
    return next_++;
  }
  const std::deque<std::string>& keys() const { return keys_; }

 private:
  std::deque<std::string> keys_;
  std::unordered_map<std::string_view, std::size_t> places_;
  std::size_t next_ = 0;
};

// The lines of a chunk that are not blank, each an object.
class JsonObjects {
 public:
  JsonObjects(const Text& text, Chunk&& chunk) : text_(text), chunk_(std::move(chunk)) {
    const std::size_t size = chunk_.letters.size();
    chunk_.letters.resize(size + simdjson::SIMDJSON_PADDING);
    std::fill(chunk_.letters.begin() + size, chunk_.letters.end(), ' ');
    const std::string_view all(chunk_.letters.data(), size);
    const char line_end = all.substr(0, size - 1).find('\n') == std::string::npos &&
                                  all.find('\r') != std::string::npos
                              ? '\r'
                              : '\n';
    for (std::size_t at = 0; at < size;) {
      const std::size_t end = std::min(all.find(line_end, at), size);
      const std::string_view line = trim(all.substr(at, end - at));
      if (!line.empty() && line != "\x1A") lines_.push_back(line);
      at = end + 1;
    }
  }

  std::size_t count() const { return lines_.size(); }
  std::size_t size() const { return chunk_.letters.size(); }
  double done() const { return chunk_.done; }
  std::size_t offset_of(std::size_t row) const {
    return chunk_.offset + (lines_[row].data() - chunk_.letters.data());
  }

  /// Calls `visit(key, value)` for each field of a line.
  template <class Visit>
  void read(std::size_t row, const Visit& visit) {
    const std::string_view line = lines_[row];
    try {
      simdjson::ondemand::document document =
          parser_.iterate(line, line.size() + simdjson::SIMDJSON_PADDING);
      for (simdjson::ondemand::field field : document.get_object()) {
        const std::string_view key = field.unescaped_key();
        visit(key, field.value());
      }
      if (document.current_location().error() != simdjson::OUT_OF_BOUNDS) {
        throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
      }
    } catch (const simdjson::simdjson_error& error) {
      text_.require_utf8(line, offset_of(row));
      throw text_.fault(offset_of(row), fmt::format("in JSON Lines each line is one whole object, "
                                                    "and this is not. {}",
                                                    error.what()));
    }
  }

 private:
  const Text& text_;
  Chunk chunk_;
  std::vector<std::string_view> lines_;
  simdjson::ondemand::parser parser_;
};

class JsonSource : public TableSource {
 public:
  JsonSource(const Input& input, Text text, std::optional<char> mark)
      : TableSource(text.bytes->name(), [mark] { return typed_notation(mark); }),
        original_(input.original),
        text_(std::move(text)),
        mark_(mark.value_or('.')) {
    // Any line may bring a new key, so the header takes a pass of its own.
    JsonKeys all;
    run_in_order(for_each_chunk([&](JsonObjects& objects) {
      auto found = std::make_shared<JsonKeys>();
      for (std::size_t row = 0; row < objects.count(); ++row) {
        objects.read(row, [&](std::string_view key, JsonValue&) { found->place(key); });
      }
      return std::vector<InOrder>{[&, found] {
        for (const auto& key : found->keys()) all.place(key);
        if (all.keys().size() > kMostColumns) throw too_many_columns(name_);
      }};
    }));
    keys_.assign(all.keys().begin(), all.keys().end());
    header_ = Header(keys_, name_);
  }

  std::string locate(std::size_t row) override {
    ChunkReader reader = chunks();
    while (auto chunk = reader.next()) {
      const JsonObjects objects(text_, std::move(*chunk));
      if (row < objects.count()) return text_.place(objects.offset_of(row));
      row -= objects.count();
    }
    return text_.place(text_.bytes->size());
  }

  std::string checksum() override { return checksum_of(*original_); }

 private:
  ChunkReader chunks() const { return {text_, text_.begin, kMebibyte, whole_lines}; }

  std::function<Task()> for_each_chunk(
      const std::function<std::vector<InOrder>(JsonObjects&)>& work) const {
    return [this, work, reader = chunks()]() mutable -> Task {
      auto next = reader.next();
      if (!next) return {};
      return [this, work, chunk = std::make_shared<Chunk>(std::move(*next))] {
        JsonObjects objects(text_, std::move(*chunk));
        return work(objects);
      };
    };
  }

  std::function<Task()> tasks(const Request& request, const Deliver& deliver) override {
    return for_each_chunk([this, &request, &deliver](JsonObjects& objects) {
      std::vector<InOrder> steps;
      for (std::size_t first = 0; first < objects.count(); first += batch_rows(request)) {
        const std::size_t rows = std::min(batch_rows(request), objects.count() - first);
        steps.push_back(
            deliver([&] { return read_batch(objects, first, rows, request); }, objects.done()));
      }
      return steps;
    });
  }

  Batch read_batch(JsonObjects& objects, std::size_t first, std::size_t rows,
                   const Request& request) const {
    JsonKeys keys;
    for (const auto& key : keys_) keys.place(key);
    std::vector<Cells> columns(keys_.size());
    for (const int place : places_needed(header_, request)) columns[place].resize(rows);
    // No cell is longer than its JSON, so this never moves.
    std::string letters;
    letters.reserve(objects.size());
    for (std::size_t row = 0; row < rows; ++row) {
      objects.read(first + row, [&](std::string_view key, JsonValue& value) {
        const std::size_t place = keys.place(key);
        if (place >= columns.size() || columns[place].empty()) return;
        const std::size_t start = letters.size();
        append_cell(letters, value, row, key);
        const std::string_view cell = std::string_view(letters).substr(start);
        const std::string_view earlier = std::exchange(columns[place][row], cell);
        if (earlier.data() != nullptr && earlier != cell) {
          throw RowError(row, fmt::format("the key {} has two different values.", quote(key)));
        }
      });
    }
    return assemble_batch(
        header_, request, rows,
        [&](const std::string& name, std::size_t place, ReadAs as) {
          return column_from_cells(name, columns[place], letters.data() + letters.size(), as,
                                   numbers_);
        },
        [&](const std::string& name, std::size_t place) {
          return identifiers_from_cells(name, columns[place]);
        });
  }

  void append_cell(std::string& letters, JsonValue& value, std::size_t row,
                   std::string_view key) const {
    const std::string_view token = trim(value.raw_json_token());
    if (token.starts_with('"')) {
      letters += std::string_view(value.get_string());
    } else if (token.starts_with('{') || token.starts_with('[')) {
      throw RowError(row, fmt::format("column {} holds a list or an object, which is neither a "
                                      "number nor a word. Leave it out with --ignore.",
                                      quote(key)));
    } else if (token != "null" && token != "NaN") {  // Python writes NaN and Infinity bare
      if (token.empty() || !read_number(token, '.'))
        throw simdjson::simdjson_error(simdjson::NUMBER_ERROR);
      for (const char letter : token) letters += letter == '.' ? mark_ : letter;
    }
  }

  SharedBytes original_;
  Text text_;
  char mark_;
  std::vector<std::string> keys_;
};

}  // namespace

std::unique_ptr<Source> open_json_lines(const Input& input, Text text) {
  return std::make_unique<JsonSource>(input, std::move(text), decimal_mark(input.options.decimal));
}

}  // namespace evenhand::io
