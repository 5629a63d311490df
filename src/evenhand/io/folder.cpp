#include <arrow/util/uri.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <map>

#include "evenhand/base/monitor.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/io/formats.hpp"

// A folder of files that are parts of one table, as Spark and pandas write it.
namespace evenhand::io {
namespace {

namespace fs = std::filesystem;

struct PartFile {
  std::string path;
  /// The columns that its folders name, as in `year=2024/`, and their values.
  std::map<std::string, std::string> keys;
};

// Delta, Hudi, Spark's streams and Iceberg keep stale files, and a log of those that count.
void refuse_logged_table(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> logs = {folder / "_delta_log", folder / ".hoodie",
                                folder / "_spark_metadata"};
  for (const auto& entry : fs::directory_iterator(folder / "metadata", ignored)) {
    if (entry.path().string().ends_with(".metadata.json")) logs.push_back(entry.path());
  }
  for (const fs::path& log : logs) {
    if (!fs::exists(log, ignored)) continue;
    throw InputError("bad_file",
                     "{} is a versioned table, whose files may hold stale rows: only its {} says "
                     "which count. Export its current rows to Parquet.",
                     folder.string(), log.filename().string());
  }
}

// In the order of their names, with `part-2` before `part-10`.
void add_parts(const PartFile& folder, std::vector<PartFile>& parts) {
  check_cancelled();
  refuse_logged_table(folder.path);
  std::vector<fs::directory_entry> entries(fs::directory_iterator(folder.path), {});
  std::ranges::sort(entries, [](const auto& left, const auto& right) {
    return strverscmp(left.path().c_str(), right.path().c_str()) < 0;
  });
  for (const auto& entry : entries) {
    const std::string name = entry.path().filename();
    const std::size_t equals = name.find('=');
    const bool is_key = entry.is_directory() && equals != std::string::npos;
    if (name.starts_with('.') || (name.starts_with('_') && !is_key)) continue;  // bookkeeping
    PartFile inner{entry.path(), folder.keys};
    if (is_key) {
      const std::string value = arrow::util::UriUnescape(name.substr(equals + 1));
      inner.keys[arrow::util::UriUnescape(name.substr(0, equals))] =
          value == "__HIVE_DEFAULT_PARTITION__" ? "" : value;
    }
    if (entry.is_directory()) {
      add_parts(inner, parts);
    } else if (entry.file_size() > 0 || !(name.ends_with(".csv") || name.ends_with(".json"))) {
      parts.push_back(std::move(inner));  // Spark writes an empty partition as empty text
    }
  }
}

}  // namespace

class FolderSource : public TableSource {
 public:
  FolderSource(const InputFile& input, std::vector<PartFile> parts)
      : TableSource(input), parts_(std::move(parts)) {
    first_ = open_part(0);
    header_ = Header(columns_of(*first_, 0), input.name);
    // A stray file, such as a README, should get the blame before any column does.
    require_alike(*open_part(parts_.size() - 1), parts_.size() - 1);
  }

  const ValueLabels* labels(std::size_t column) const override {
    return labels_in(*first_, header_.names[column]);
  }

  std::string locate(std::size_t row) override {
    const std::size_t at = std::ranges::upper_bound(starts_, row) - starts_.begin() - 1;
    return fmt::format("{} of {}", open_part(at)->locate(row - starts_[at]), parts_.at(at).path);
  }

  SourceFacts facts() const override { return facts_; }

  std::string checksum() override {
    Bytes listing(input_.name);
    for (const PartFile& part : parts_) {
      listing.append(fmt::format("{} {}\n", checksum_of(*Bytes::open(part.path)),
                                 fs::path(part.path).lexically_relative(input_.name).string()));
    }
    return checksum_of(listing);
  }

 private:
  // A part is open only while it is read, since there may be thousands.
  struct PartScan {
    std::unique_ptr<TableSource> source;
    Request request;
    Deliver deliver;
    std::function<OrderedTask()> next;
  };

  std::unique_ptr<TableSource> open_part(std::size_t at) const {
    const std::string& path = parts_.at(at).path;
    auto part =
        open_file({path, input_.options, input_.named, Bytes::open(path), {}, parts_.size() > 1});
    part->usual_ = usual_;
    part->numbers_ = numbers_;
    return part;
  }

  // Without the index that pandas adds to some parts and not to others.
  std::vector<std::string> columns_of(const Source& part, std::size_t at) const {
    std::vector<std::string> names = part.names();
    std::erase(names, "");
    for (const auto& [key, value] : parts_[at].keys) {
      if (std::ranges::count(names, key) == 0) names.push_back(key);
    }
    return names;
  }

  Notation find_notation() const override {
    Notation notation;
    for (std::size_t at = 0; at < parts_.size() && !notation.shown; ++at)
      notation = open_part(at)->find_notation();
    return notation;
  }

  static const ValueLabels* labels_in(const Source& part, const std::string& name) {
    const std::size_t column = std::ranges::find(part.names(), name) - part.names().begin();
    return column < part.names().size() ? part.labels(column) : nullptr;
  }

  void require_alike(const TableSource& part, std::size_t at) const {
    const auto refuse = [&](const Message& reason) {
      throw InputError("bad_file", "{} and {} are not parts of one table: {}.", parts_[0].path,
                       parts_[at].path, reason);
    };
    if (part.form() != first_->form()) refuse(phrase("they differ in format or separator"));
    std::map<std::string, int> holders;
    for (const auto& name : columns_of(part, at)) ++holders[name];
    for (const auto& name : header_.names) ++holders[name];
    for (const auto& [name, count] : holders) {
      if (count != 2)
        refuse(phrase("only one has column {}. If they start with data, give {@no-header}",
                      quote(name)));
      const ValueLabels* own = labels_in(part, name);
      const ValueLabels* usual = labels_in(*first_, name);
      if ((own != nullptr) != (usual != nullptr) ||
          (own != nullptr && own->by_code != usual->by_code))
        refuse(phrase("the value labels of {} differ", quote(name)));
    }
  }

  std::shared_ptr<PartScan> start(std::size_t at, const Request& request, const Deliver& deliver) {
    auto scan =
        std::make_shared<PartScan>(PartScan{open_part(at), {.as_stored = request.as_stored}});
    require_alike(*scan->source, at);
    const std::vector<std::string>& own = scan->source->names();
    const auto place = [&](std::size_t column) -> std::size_t {
      return std::ranges::find(own, header_.names[column]) - own.begin();
    };
    for (const auto& [column, as] : request.columns) {
      if (place(column) < own.size()) scan->request.columns.push_back({place(column), as});
    }
    if (request.id && place(*request.id) < own.size()) scan->request.id = place(*request.id);
    scan->deliver = [this, at, &request, &deliver](const std::function<Batch()>& make,
                                                   double done) {
      return deliver([&] { return with_keys(make(), parts_[at], request); },
                     (at + done) / parts_.size());
    };
    scan->next = scan->source->tasks(scan->request, scan->deliver);
    return scan;
  }

  Batch with_keys(Batch read, const PartFile& part, const Request& request) const {
    auto next = read.columns.begin();
    return assemble_batch(
        header_, request, read.rows,
        [&](const std::string& name, std::size_t, ReadAs as) {
          if (next != read.columns.end() && next->name == name) return std::move(*next++);
          return column_from_cells(name, Cells(read.rows, part.keys.at(name)), nullptr, as,
                                   *numbers_);
        },
        [&](const std::string& name, std::size_t) {
          if (!read.ids.name.empty()) return std::move(read.ids);
          return identifiers_from_cells(name, Cells(read.rows, part.keys.at(name)));
        });
  }

  void finish(const TableSource& part) {
    part.input_.original->require_unchanged();
    starts_.push_back(delivered_);
    const SourceFacts more = part.facts();
    facts_.skipped.insert(facts_.skipped.end(), more.skipped.begin(), more.skipped.end());
    if (facts_.notes.empty()) facts_.notes = more.notes;  // those of one part stand for all
  }

  std::function<OrderedTask()> tasks(const Request& request, const Deliver& deliver) override {
    starts_ = {0};
    facts_ = {input_.name};
    return [this, &request, &deliver, at = std::size_t{0},
            scan = std::shared_ptr<PartScan>()]() mutable -> OrderedTask {
      if (!scan && at == parts_.size()) return {};
      if (!scan) scan = start(at++, request, deliver);
      if (OrderedTask task = scan->next()) return [scan, task] { return task(); };
      // This last step keeps the part alive for those before it.
      return [this, last = std::exchange(scan, {})] {
        return std::vector<InOrder>{[this, last] { finish(*last->source); }};
      };
    };
  }

  std::vector<PartFile> parts_;
  std::unique_ptr<TableSource> first_;
  /// The first row of each part that the scan has reached.
  std::vector<std::size_t> starts_;
  SourceFacts facts_{input_.name};
};

std::unique_ptr<TableSource> open_folder(const InputFile& input) {
  std::vector<PartFile> parts;
  try {
    for (fs::path above = fs::canonical(input.name); above.has_relative_path();)
      refuse_logged_table(above = above.parent_path());
    add_parts({input.name}, parts);
  } catch (const fs::filesystem_error& error) {
    throw InputError("cannot_read", "cannot read {}: {}.", error.path1().string(),
                     error.code().message());
  }
  if (parts.empty())
    throw InputError("bad_file", "the folder {} holds no file of data.", input.name);
  return std::make_unique<FolderSource>(input, std::move(parts));
}

}  // namespace evenhand::io
