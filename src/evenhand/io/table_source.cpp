#include "evenhand/io/table_source.hpp"

#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"

namespace evenhand::io {

TableSource::TableSource(InputFile input)
    : input_(std::move(input)),
      given_mark_(decimal_mark(input_.options.decimal)),
      numbers_(std::make_shared<NumberReader>([this] { return find_notation(); })) {}

void TableSource::scan(const Request& request, const std::function<InOrder(Batch&&)>& work) {
  delivered_ = 0;
  const Deliver deliver = [&](const std::function<Batch()>& make, double done) -> InOrder {
    check_cancelled();
    Batch batch;
    try {
      batch = make();
    } catch (const RowError& error) {
      return [this, error] { throw error.located(input_.name, locate(delivered_ + error.row())); };
    }
    const std::size_t rows = batch.rows;
    if (rows == 0) return [] {};
    return [this, rows, done, step = work(std::move(batch))] {
      if (step) step();
      delivered_ += rows;
      report_progress("reading", done);
    };
  };
  try {
    run_in_order(tasks(request, deliver));
  } catch (const InputError&) {
    if (input_.original) input_.original->require_unchanged();  // which would be the true cause
    throw;
  }
  if (input_.original) input_.original->require_unchanged();
  if (delivered_ > 0) return;

  const InOrder step = work(assemble_batch(
      header_, request, 0,
      [](const std::string& name, std::size_t, ReadAs as) {
        return Column{name, as == ReadAs::numbers};
      },
      [](const std::string& name, std::size_t) { return Identifiers{name}; }));
  if (step) step();
}

}  // namespace evenhand::io
