#include "evenhand/io/readstat/label_sets.hpp"

#include <cmath>
#include <filesystem>

#include "evenhand/base/text.hpp"
#include "evenhand/io/files.hpp"
#include "evenhand/io/limits.hpp"
#include "evenhand/io/readstat/package_checks.hpp"
#include "evenhand/io/readstat/time_format.hpp"

namespace evenhand::io {
namespace {

std::optional<std::string> catalog_beside(std::filesystem::path data) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(data, ignored)) return std::nullopt;
  // The ending of a compressed file comes after its own.
  if (const auto inner = data.stem().extension(); inner == ".sas7bdat" || inner == ".xpt") {
    data.replace_extension();
  }
  data.replace_extension(".sas7bcat");
  for (const auto& path : {data, data.parent_path() / "formats.sas7bcat"}) {
    if (std::filesystem::is_regular_file(path, ignored)) return path.string();
  }
  return std::nullopt;
}

}  // namespace

void ColumnLabels::add(std::string_view code, std::optional<double> number,
                       std::string_view label) {
  std::string& kept = by_code_.emplace(value_key(code), label).first->second;
  if (kept != label) kept.clear();
  if (number) by_number_[*number] = &kept;
}

void ColumnLabels::see(double value) {
  if (!covered_) return;
  const auto found = by_number_.find(value);
  seen_ = true;
  covered_ = found != by_number_.end() && !found->second->empty();
}

void ColumnLabels::see(std::string_view value) {
  if (!covered_) return;
  const auto found = by_code_.find(value_key(value));
  seen_ = true;
  covered_ = found != by_code_.end() && !found->second.empty();
}

ValueLabels ColumnLabels::finish() && {
  std::erase_if(by_code_, [](const auto& entry) { return entry.second.empty(); });
  return {std::move(by_code_), seen_ && covered_};
}

LabelSets::LabelSets(const PackageFile& file, const std::string& encoding, Notes& notes)
    : file_(file) {
  if (file.is_stata()) {
    PackageParser parser(file);
    listen_to(parser);
    parser.run(encoding);
    check_end_of_labels(file, parser);
  } else if (const auto path = file.is_sas() ? catalog_beside(file.bytes.name()) : std::nullopt) {
    read_catalog(*path, encoding);
    notes.push_back(Message("sas_catalog", "Value labels were read from the catalog {}.",
                            quote(std::filesystem::path(*path).filename().string()))
                        .about_nobody());
  }
}

void LabelSets::read_catalog(const std::string& path, const std::string& encoding) {
  catalog_.emplace(path).append(read_file(path, "the catalog of value labels"));
  const PackageFile catalog{*catalog_, PackageFormat::sas7bcat};
  PackageParser parser(catalog);
  parser.on_metadata = [&](const readstat_metadata_t& metadata) {
    decode_catalog_.emplace(catalog, encoding, parser, metadata);
  };
  listen_to(parser);
  try {
    parser.run(encoding);
  } catch (const InputError& error) {
    if (error.message().code != "bad_file") throw;
    throw InputError("bad_file", "{} Move it away to read {} without value labels.",
                     error.message(), file_.bytes.name());
  }
}

void LabelSets::listen_to(PackageParser& parser) {
  parser.on_label = [this](const std::string& set, const readstat_value_t& code, const char* text) {
    auto& labels = sets_[file_.is_sas() ? format_name(set) : set];
    Label label{std::nullopt, "", text};
    if (code.type != READSTAT_TYPE_STRING) {
      label.number = readstat_double_value(code);
      if (readstat_value_is_missing(code, nullptr) != 0 || std::isnan(*label.number)) return;
    } else if (code.v.string_value != nullptr) {
      label.code = code.v.string_value;
    }
    count(label);
    labels.push_back(std::move(label));
  };
}

// A small file can give one long text to many codes, and one large set to many columns.
void LabelSets::count(const Label& label) {
  constexpr std::size_t kMostLabelMemory = 256 * kMebibyte;
  constexpr std::size_t kUpkeep = 160;
  size_ += kUpkeep + label.code.size() + label.text.size();
  if (size_ > kMostLabelMemory) {
    throw file_.fault({"over_limit", "its value labels take more than the limit of {} MiB.",
                       kMostLabelMemory / kMebibyte});
  }
}

ColumnLabels LabelSets::labels_for(readstat_variable_t& variable, const std::string& set,
                                   PackageDecoder& decode) {
  constexpr std::size_t kSpssLabelWidth = 120;
  ColumnLabels column;
  const auto found = sets_.find(file_.is_sas() ? format_name(set) : set);
  if (set.empty() || found == sets_.end()) return column;
  PackageDecoder& decoded = decode_catalog_ ? *decode_catalog_ : decode;
  for (const Label& label : found->second) {
    count(label);
    readstat_value_t value{};
    if (label.number) {
      value.type = READSTAT_TYPE_DOUBLE;
      value.v.double_value = *label.number;
    } else {
      value.v.string_value = label.code.c_str();
    }
    if (label.number.has_value() == (variable.type == READSTAT_TYPE_STRING) ||
        readstat_value_is_defined_missing(value, &variable) != 0) {
      continue;
    }
    const std::string code = label.number
                                 ? number_text(*label.number)
                                 : std::string(trim(decoded(label.code, variable.storage_width)));
    if (!code.empty()) column.add(code, label.number, trim(decoded(label.text, kSpssLabelWidth)));
  }
  return column;
}

}  // namespace evenhand::io
