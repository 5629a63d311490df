#include "evenhand/io/table_source.hpp"

#include <fmt/core.h>

#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"

namespace evenhand::io {

void TableSource::scan(const Request& request, const std::function<InOrder(Batch&&)>& work) {
  std::size_t delivered = 0;
  const Deliver deliver = [&](const std::function<Batch()>& make, double done) -> InOrder {
    check_cancelled();
    Batch batch;
    try {
      batch = make();
    } catch (const RowError& error) {
      return [this, &delivered, error] {
        throw error.located(name_, locate(delivered + error.row()));
      };
    }
    const std::size_t rows = batch.rows;
    if (rows == 0) return [] {};
    return [&delivered, rows, done, step = work(std::move(batch))] {
      if (step) step();
      delivered += rows;
      report_progress("reading", done);
    };
  };
  run_in_order(tasks(request, deliver));
  if (delivered > 0) return;

  const InOrder step = work(assemble_batch(
      header_, request, 0,
      [](const std::string& name, std::size_t, ReadAs as) {
        return Column{name, as == ReadAs::numbers};
      },
      [](const std::string& name, std::size_t) { return Identifiers{name}; }));
  if (step) step();
}

std::string TableSource::locate(std::size_t row) { return fmt::format("row {}", row + 1); }

}  // namespace evenhand::io
