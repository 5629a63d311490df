#pragma once

#include "evenhand/base/in_order.hpp"
#include "evenhand/io/bytes.hpp"
#include "evenhand/io/cells.hpp"
#include "evenhand/io/open.hpp"

#include <typeinfo>

namespace evenhand::io {

struct InputFile {
  std::string name;
  ReadOptions options;
  /// The columns that the user named.
  std::vector<std::string> named;
  /// As the user gave it, and unpacked. Both are null for a folder or a table in memory.
  SharedBytes original;
  SharedBytes bytes;
  /// Whether it is one of many files, which are read side by side.
  bool is_part = false;
  /// What there is to say of how it was opened.
  Notes notes;
};

/// What all sources share: the header, the reading of numbers, and the running of a scan.
class TableSource : public Source {
 public:
  const std::vector<std::string>& names() const override { return header_.names; }
  /// A table without rows gives one empty batch, so that its columns still reach a sink.
  void scan(const Request& request, const std::function<InOrder(Batch&&)>& work) override;
  std::optional<double> number(std::string_view cell) const override {
    return numbers_->read(cell);
  }
  void expect_style(const NumberStyle& usual) override { usual_ = usual; }
  std::string locate(std::size_t row) override { return "row " + std::to_string(row + 1); }
  SourceFacts facts() const override { return {input_.name, {}, input_.notes}; }
  std::string checksum() override { return input_.original ? checksum_of(*input_.original) : ""; }

 protected:
  friend class FolderSource;

  /// Takes the way to make a batch, which may throw a `RowError`, and the share of the source that
  /// is read with it. Gives the batch's step in row order.
  using Deliver = std::function<InOrder(const std::function<Batch()>& make, double done)>;

  explicit TableSource(InputFile input);

  /// The tasks of one scan, for `run_in_order`. The arguments outlive them.
  virtual std::function<OrderedTask()> tasks(const Request& request, const Deliver& deliver) = 0;
  /// By default that of a format which stores numbers as numbers.
  virtual Notation find_notation() const { return typed_notation(given_mark_, usual_); }

  /// Differs between sources that write numbers in ways of their own.
  virtual std::string form() const { return typeid(*this).name(); }

  InputFile input_;
  Header header_;
  std::optional<char> given_mark_;
  std::optional<NumberStyle> usual_;
  std::shared_ptr<const NumberReader> numbers_;
  /// The rows of the current scan so far.
  std::size_t delivered_ = 0;
};

}  // namespace evenhand::io
