#pragma once

#include <functional>
#include <string>
#include <vector>

#include "evenhand/data/source.hpp"
#include "evenhand/io/cells.hpp"
#include "evenhand/io/in_order.hpp"

namespace evenhand::io {

/// What all sources share: the header, the reading of numbers, and the running of a scan.
class TableSource : public Source {
 public:
  const std::vector<std::string>& names() const override { return header_.names; }
  /// A table without rows gives one empty batch, so that its columns still reach a sink.
  void scan(const Request& request, const std::function<InOrder(Batch&&)>& work) override;
  std::optional<double> number(std::string_view cell) const override { return numbers_.read(cell); }
  std::string locate(std::size_t row) override;
  SourceFacts facts() const override { return {name_}; }

 protected:
  /// Takes the way to make a batch, which may throw a `RowError`, and the share of the source that
  /// is read with it. Gives the batch's step in row order.
  using Deliver = std::function<InOrder(const std::function<Batch()>& make, double done)>;

  TableSource(std::string name, std::function<Notation()> settle)
      : name_(std::move(name)), numbers_(std::move(settle)) {}

  /// The tasks of one scan, for `run_in_order`. The arguments outlive them.
  virtual std::function<Task()> tasks(const Request& request, const Deliver& deliver) = 0;

  std::string name_;
  Header header_;
  NumberReader numbers_;
};

}  // namespace evenhand::io
