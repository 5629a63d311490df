#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "evenhand/data/source.hpp"
#include "evenhand/io/readstat/package_decoder.hpp"

namespace evenhand::io {

/// The value labels of one column, and whether they cover the values seen so far.
class ColumnLabels {
 public:
  ColumnLabels() = default;
  ColumnLabels(ColumnLabels&&) = default;

  /// Codes that have one key and different labels get none.
  void add(std::string_view code, std::optional<double> number, std::string_view label);
  void see(double value);
  void see(std::string_view value);
  ValueLabels finish() &&;

 private:
  std::map<std::string, std::string> by_code_;
  /// Points into `by_code_`, and spares making a key for every cell.
  std::map<double, const std::string*> by_number_;
  bool seen_ = false;
  bool covered_ = true;
};

/// The named sets of value labels that the variables of a file refer to.
class LabelSets {
 public:
  /// Reads those that do not come before the rows: at the end of a Stata file, or in the catalog
  /// beside a SAS file, which gets a note.
  LabelSets(const PackageFile& file, const std::string& encoding, Notes& notes);
  LabelSets(const LabelSets&) = delete;
  LabelSets& operator=(const LabelSets&) = delete;

  /// Takes in the labels that `parser` will come across.
  void listen_to(PackageParser& parser);

  bool has(const std::string& set) const { return sets_.contains(set); }
  /// Without the labels of missing values. `decode` is that of the file with the data.
  ColumnLabels labels_for(readstat_variable_t& variable, const std::string& set,
                          PackageDecoder& decode);

 private:
  /// Not decoded, since SPSS may give them before its encoding.
  struct Label {
    std::optional<double> number;
    std::string code;
    std::string text;
  };

  void read_catalog(const std::string& path, const std::string& encoding);
  void count(const Label& label);

  PackageFile file_;
  std::map<std::string, std::vector<Label>> sets_;
  std::optional<Bytes> catalog_;
  std::optional<PackageDecoder> decode_catalog_;
  std::size_t size_ = 0;
};

}  // namespace evenhand::io
