#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "evenhand/base/text.hpp"
#include "evenhand/io/csv/text_chunks.hpp"
#include "evenhand/io/formats.hpp"
#include "evenhand/io/limits.hpp"

// Arrow's JSON reader fails on a column that changes type, so RapidJSON parses the lines instead.
namespace evenhand::io {
namespace {

enum class JsonKind { text, number, nested };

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

// Calls `visit(key, cell, kind)` for each field of one object.
template <class Visit>
class JsonFields : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonFields<Visit>> {
 public:
  using Size = rapidjson::SizeType;
  explicit JsonFields(const Visit& visit) : visit_(visit) {}

  bool Null() { return value("", JsonKind::text); }
  bool Bool(bool truth) { return value(truth ? "true" : "false", JsonKind::text); }
  bool String(const char* text, Size size, bool /*copy*/) {
    return value({text, size}, JsonKind::text);
  }
  bool RawNumber(const char* text, Size size, bool /*copy*/) {
    const std::string_view number(text, size);
    return value(number == "NaN" ? "" : number, JsonKind::number);
  }
  bool Key(const char* text, Size size, bool /*copy*/) {
    key_ = {text, size};
    return true;
  }
  bool StartObject() { return (depth_ == 0 || value("", JsonKind::nested)) && descend(); }
  bool StartArray() { return value("", JsonKind::nested) && descend(); }
  bool EndObject(Size /*members*/) { return depth_-- > 0; }
  bool EndArray(Size /*members*/) { return depth_-- > 0; }

 private:
  static constexpr std::size_t kDeepest = 200;  // the parser recurses

  bool descend() { return ++depth_ < kDeepest; }
  bool value(std::string_view cell, JsonKind kind) {
    if (depth_ == 1) visit_(key_, cell, kind);
    return depth_ > 0;
  }

  const Visit& visit_;
  std::string_view key_;
  std::size_t depth_ = 0;
};

// The lines of a chunk that are not blank, each an object.
class JsonObjects {
 public:
  JsonObjects(const Text& text, Chunk&& chunk) : text_(text), chunk_(std::move(chunk)) {
    const std::string_view all = chunk_.text();
    text.require_utf8(all, chunk_.offset);
    if (all.find('\r') != std::string_view::npos) std::ranges::replace(chunk_.letters, '\r', '\n');
    for (std::size_t at = 0; at < all.size();) {
      const std::size_t end = all.find('\n', at);
      const std::string_view line = trim(all.substr(at, end - at));
      if (!line.empty() && line != "\x1A") starts_.push_back(at);
      chunk_.letters[end] = '\0';
      at = end + 1;
    }
  }

  std::size_t count() const { return starts_.size(); }
  double done() const { return chunk_.done; }
  std::size_t offset_of(std::size_t row) const { return chunk_.offset + starts_[row]; }

  /// Parses a line in place, which can be done once. Its cells live as long as this object.
  template <class Visit>
  void read(std::size_t row, const Visit& visit) {
    // Python writes NaN and Infinity bare.
    constexpr unsigned kFlags = rapidjson::kParseInsituFlag |
                                rapidjson::kParseNumbersAsStringsFlag |
                                rapidjson::kParseNanAndInfFlag;
    rapidjson::InsituStringStream line(&chunk_.letters[starts_[row]]);
    JsonFields<Visit> fields(visit);
    const rapidjson::ParseResult result = reader_.Parse<kFlags>(line, fields);
    if (!result.IsError()) return;
    const bool malformed = result.Code() != rapidjson::kParseErrorTermination;
    throw text_.fault(
        offset_of(row),
        {"bad_row", "in JSON Lines each line is one whole object, and this is not.{}{}",
         malformed ? " " : "", malformed ? GetParseError_En(result.Code()) : ""});
  }

 private:
  const Text& text_;
  Chunk chunk_;
  std::vector<std::size_t> starts_;
  rapidjson::Reader reader_;
};

class JsonSource : public TableSource {
 public:
  JsonSource(const InputFile& input, Text text) : TableSource(input), text_(std::move(text)) {
    // Any line may bring a new key, so the header takes a pass of its own.
    JsonKeys all;
    run_in_order(for_each_chunk([&](JsonObjects& objects) {
      auto found = std::make_shared<JsonKeys>();
      for (std::size_t row = 0; row < objects.count(); ++row) {
        objects.read(row,
                     [&](std::string_view key, std::string_view, JsonKind) { found->place(key); });
      }
      return std::vector<InOrder>{[&, found] {
        for (const auto& key : found->keys()) all.place(key);
        if (all.keys().size() > kMostColumns) throw too_many_columns(input_.name);
      }};
    }));
    keys_.assign(all.keys().begin(), all.keys().end());
    header_ = Header(keys_, input_.name);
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

 private:
  ChunkReader chunks() const { return {text_, text_.begin, kMebibyte, whole_lines}; }

  std::function<OrderedTask()> for_each_chunk(
      const std::function<std::vector<InOrder>(JsonObjects&)>& work) const {
    return [this, work, reader = chunks()]() mutable -> OrderedTask {
      auto next = reader.next();
      if (!next) return {};
      return [this, work, chunk = std::make_shared<Chunk>(std::move(*next))] {
        JsonObjects objects(text_, std::move(*chunk));
        return work(objects);
      };
    };
  }

  std::function<OrderedTask()> tasks(const Request& request, const Deliver& deliver) override {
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
    std::deque<std::string> respelt;
    for (std::size_t row = 0; row < rows; ++row) {
      objects.read(first + row, [&](std::string_view key, std::string_view cell, JsonKind kind) {
        const std::size_t place = keys.place(key);
        if (place >= columns.size() || columns[place].empty()) return;
        if (kind == JsonKind::nested)
          throw RowError(row, nested_column(key, "a list or an object"));
        if (kind == JsonKind::number && given_mark_ == ',') {
          std::ranges::replace(respelt.emplace_back(cell), '.', ',');
          cell = respelt.back();
        }
        const std::string_view earlier = std::exchange(columns[place][row], cell);
        if (earlier.data() != nullptr && earlier != cell) {
          throw RowError(row, {"bad_row", "the key {} has two different values.", quote(key)});
        }
      });
    }
    return assemble_batch(
        header_, request, rows,
        [&](const std::string& name, std::size_t place, ReadAs as) {
          return column_from_cells(name, columns[place], nullptr, as, *numbers_);
        },
        [&](const std::string& name, std::size_t place) {
          return identifiers_from_cells(name, columns[place]);
        });
  }

  Text text_;

  std::vector<std::string> keys_;
};

}  // namespace

std::unique_ptr<TableSource> open_json_lines(const InputFile& input, Text text) {
  return std::make_unique<JsonSource>(input, std::move(text));
}

}  // namespace evenhand::io
