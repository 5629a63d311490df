#include "evenhand/io/cells.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/io/limits.hpp"

namespace evenhand::io {
namespace {

std::size_t first_row_with(const Buffer<std::int32_t>& codes, std::size_t code) {
  return std::ranges::find(codes, static_cast<std::int32_t>(code)) - codes.begin();
}

RowError cell_too_long(std::size_t row, const std::string& name) {
  return {row, Message("over_limit", "a cell in column {} is longer than the limit of {} bytes.",
                       quote(name), count_text(kLongestCell))};
}

void require_equal_twins(const std::string& name, const Column& first, const Column& second) {
  const auto keys = [](const Column& column) {
    std::vector<std::string> all;
    all.reserve(column.levels.size());
    for (const Level& level : column.levels) all.push_back(value_key(level.text));
    return all;
  };
  const auto first_keys = keys(first);
  const auto second_keys = keys(second);
  for (std::size_t row = 0; row < first.size(); ++row) {
    const auto left = first.codes[row];
    const auto right = second.codes[row];
    if (first_keys[left] == second_keys[right]) continue;
    throw RowError(row,
                   {"bad_row",
                    "two columns are named {} and they differ: {} and {}. Which is meant? Rename "
                    "or remove the other. If the first row is data, give {@no-header}.",
                    quote(name), quote(first.levels[left].text), quote(second.levels[right].text)});
  }
}

}  // namespace

std::int32_t WordCoder::add(const Key& key, std::string_view text) {
  // While it fits the cache the table stays very sparse, since a collision is a mispredicted
  // branch.
  const std::size_t slots_per_text = slots_.size() < 4096 ? 16 : 2;
  if (texts_.size() * slots_per_text >= slots_.size()) {
    shift_ -= 2;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(4 * slots_.size()))) {
      if (slot.code >= 0) insert(slot);
    }
  }
  const auto code = static_cast<std::int32_t>(texts_.size());
  texts_.push_back(text);
  if (text.size() != 1) insert({key, code});
  return code;
}

void WordCoder::insert(const Slot& slot) {
  std::size_t at = place(slot.key);
  while (slots_[at].code >= 0) at = (at + 1) & (slots_.size() - 1);
  slots_[at] = slot;
}

Column words_column(const std::string& name, Buffer<std::int32_t>&& codes, const Cells& texts) {
  Column column{name, false, {}, std::move(codes)};
  column.levels.reserve(texts.size());
  for (const auto text : texts) {
    if (text.size() > kLongestCell) {
      throw cell_too_long(first_row_with(column.codes, column.levels.size()), name);
    }
    column.levels.push_back({std::string(text)});
  }
  return column;
}

void prefer_numbers(Column& column, const NumberReader& numbers) {
  std::vector<double> values;
  std::vector<std::size_t> doubtful;
  std::size_t words = 0;
  for (const Level& level : column.levels) {
    const auto value = numbers.read(level.text);
    if (!value && is_any_number(level.text)) {
      doubtful.push_back(values.size());
    } else if (!value && 2 * ++words > column.levels.size()) {
      return;
    }
    values.push_back(value.value_or(kMissing));
  }
  // A stray word must not let numbers that are in doubt pass for categories.
  if (doubtful.size() >= std::max<std::size_t>(words, 1)) {
    throw RowError(first_row_with(column.codes, doubtful.front()),
                   numbers.explain(column.levels[doubtful.front()].text, column.name));
  }
  if (words == 0) column.become_numbers(values);
}

Column column_from_cells(const std::string& name, const Cells& cells, const char* readable_end,
                         ReadAs as, const NumberReader& numbers) {
  if (as == ReadAs::numbers) {
    Column read{name, true, Buffer<double>(cells.size())};
    if (numbers.read_all(cells, read.numbers.data(), read.style) == cells.size()) return read;
  }
  WordCoder coder;
  Buffer<std::int32_t> codes(cells.size());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    codes[row] = coder.code(cells[row], readable_end);
  }
  Column column = words_column(name, std::move(codes), coder.texts());
  if (as == ReadAs::numbers) prefer_numbers(column, numbers);
  return column;
}

Identifiers identifiers_from_cells(const std::string& name, const Cells& cells) {
  Identifiers ids{name};
  ids.ends.reserve(cells.size());
  for (const auto cell : cells) {
    if (cell.size() > kLongestCell) throw cell_too_long(ids.size(), name);
    ids.push_back(trim(cell));
  }
  return ids;
}

Message nested_column(std::string_view name, std::string_view what) {
  return Message(
      "nested_column",
      "column {} holds {}, which is neither a number nor a word. Leave it out with {@ignore}.",
      quote(name), what);
}

InputError too_many_columns(std::string_view source) {
  return InputError{"over_limit", "{} has more columns than the limit of {}.", source,
                    count_text(kMostColumns)};
}

Header::Header(const std::vector<std::string>& written, std::string_view source) {
  if (written.size() > kMostColumns) throw too_many_columns(source);
  std::unordered_map<std::string_view, std::size_t> known;
  for (std::size_t place = 0; place < written.size(); ++place) {
    const std::string_view name = trim(written[place]);
    const auto [entry, added] = known.try_emplace(name, names.size());
    if (added || name.empty()) {
      names.emplace_back(name);
      places.push_back({place});
    } else {
      places[entry->second].push_back(place);
    }
  }
}

std::size_t batch_rows(const Request& request) {
  constexpr std::size_t kCells = std::size_t{1} << 21;
  return std::clamp<std::size_t>(kCells / (request.columns.size() + 1), 256, 65536);
}

std::vector<int> places_needed(const Header& header, const Request& request) {
  std::set<int> places;
  const auto add = [&](std::size_t at) {
    places.insert(header.places.at(at).begin(), header.places[at].end());
  };
  for (const auto& wanted : request.columns) add(wanted.column);
  if (request.id) add(*request.id);
  return {places.begin(), places.end()};
}

Batch assemble_batch(
    const Header& header, const Request& request, std::size_t rows,
    const std::function<Column(const std::string& name, std::size_t place, ReadAs as)>& column,
    const std::function<Identifiers(const std::string& name, std::size_t place)>& identifiers) {
  const auto checked_place = [&](std::size_t index) {
    const auto& places = header.places.at(index);
    const std::string& name = header.names[index];
    if (places.size() > 1) {
      const Column first = column(name, places.front(), ReadAs::words);
      for (const auto place : std::span(places).subspan(1)) {
        require_equal_twins(name, first, column(name, place, ReadAs::words));
      }
    }
    return places.front();
  };
  Batch batch{rows};
  batch.columns.reserve(request.columns.size());
  for (const auto& [index, as] : request.columns) {
    const std::size_t place = checked_place(index);
    batch.columns.push_back(column(header.names[index], place, as));
  }
  if (request.id) {
    const std::size_t place = checked_place(*request.id);
    batch.ids = identifiers(header.names[*request.id], place);
  }
  return batch;
}

}  // namespace evenhand::io
