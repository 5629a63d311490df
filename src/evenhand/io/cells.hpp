#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "evenhand/base/error.hpp"
#include "evenhand/base/random.hpp"
#include "evenhand/data/numbers.hpp"
#include "evenhand/data/source.hpp"

/// From cells of text, whatever their format, to the columns of a batch.
namespace evenhand::io {

using Cells = std::vector<std::string_view>;

/// Gives each distinct text a code, in order of arrival. The texts must outlive it.
class WordCoder {
 public:
  /// Memory may be read up to `readable_end`, which lets a short text be loaded in one step.
  [[gnu::always_inline]] std::int32_t code(std::string_view text,
                                           const char* readable_end = nullptr) {
    if (text.size() == 1) {  // as labels and decisions mostly are
      std::int32_t& known = letters_[static_cast<unsigned char>(text[0])];
      if (known == 0) known = add({}, text) + 1;
      return known - 1;
    }
    Key key{0, 0, text.size()};
    if (text.size() > kShort) {
      key.low = hash_bytes(text, 0);
    } else if (std::bit_cast<std::uintptr_t>(text.data()) + kShort <=
                   std::bit_cast<std::uintptr_t>(readable_end) &&
               text.data() != nullptr) {
      const char* letters = text.data();
      const char* mask = &kMasks[kShort - text.size()];
      key.low = load(letters) & load(mask);
      key.high = load(letters + 8) & load(mask + 8);
    } else {
      std::array<char, kShort> padded{};
      text.copy(padded.data(), kShort);
      key.low = load(padded.data());
      key.high = load(padded.data() + 8);
    }
    for (std::size_t at = place(key);; at = (at + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[at];
      if (slot.key == key && (text.size() <= kShort || texts_[slot.code] == text)) return slot.code;
      if (slot.code < 0) return add(key, text);
    }
  }

  const Cells& texts() const { return texts_; }

 private:
  static constexpr std::size_t kShort = 16;
  static constexpr std::array<char, 2 * kShort> kMasks = [] {
    std::array<char, 2 * kShort> masks{};
    for (std::size_t i = 0; i < kShort; ++i) masks[i] = '\xFF';
    return masks;
  }();

  /// A short text itself, or the hash of a long one.
  struct Key {
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    std::size_t size = SIZE_MAX;
    bool operator==(const Key&) const = default;
  };
  struct Slot {
    Key key;
    std::int32_t code = -1;
  };

  static std::uint64_t load(const char* bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }
  std::size_t place(const Key& key) const {
    const std::uint64_t mixed = (key.low + key.size) * 0x9E3779B97F4A7C15 + key.high;
    return (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93 >> shift_;
  }
  std::int32_t add(const Key& key, std::string_view text);
  void insert(const Slot& slot);

  int shift_ = 64 - 8;
  std::vector<Slot> slots_{std::size_t{1} << 8};
  /// One more than the code of each text of one byte.
  std::array<std::int32_t, 256> letters_{};
  Cells texts_;
};

/// A column of words, in which row i holds `texts[codes[i]]`. The texts are distinct.
Column words_column(const std::string& name, Buffer<std::int32_t>&& codes, const Cells& texts);

/// Makes a column of words numeric if all its levels are numbers. Throws a `RowError` if only the
/// decimal mark stands in the way.
void prefer_numbers(Column& column, const NumberReader& numbers);

/// All cells lie in one buffer that ends at `readable_end`, unless that is null.
Column column_from_cells(const std::string& name, const Cells& cells, const char* readable_end,
                         ReadAs as, const NumberReader& numbers);

Identifiers identifiers_from_cells(const std::string& name, const Cells& cells);

/// Why a column that holds `what`, such as "a list", cannot be read.
Message nested_column(std::string_view name, std::string_view what);

InputError too_many_columns(std::string_view source);

/// The columns of a header, with those that share a name counted as one.
struct Header {
  Header() = default;
  /// `source` names the table in an error.
  Header(const std::vector<std::string>& written, std::string_view source);

  std::vector<std::string> names;
  /// For each name, where it stands in the header as written.
  std::vector<std::vector<std::size_t>> places;
};

/// How many rows make a batch, where the format leaves that open.
std::size_t batch_rows(const Request& request);

/// The places in the written header that a request needs, in rising order.
std::vector<int> places_needed(const Header& header, const Request& request);

/// Reads what is requested, given the ways to read one column by its place in the written header.
Batch assemble_batch(
    const Header& header, const Request& request, std::size_t rows,
    const std::function<Column(const std::string& name, std::size_t place, ReadAs as)>& column,
    const std::function<Identifiers(const std::string& name, std::size_t place)>& identifiers);

}  // namespace evenhand::io
