#include <arrow/c/abi.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <bit>
#include <nlohmann/json.hpp>

#include "calling_thread.hpp"
#include "evenhand/base/error.hpp"
#include "evenhand/base/version.hpp"
#include "evenhand/io/files.hpp"
#include "evenhand/io/stream.hpp"
#include "evenhand/metrics/criteria.hpp"
#include "evenhand/report/report.hpp"
#include "evenhand/results/result_json.hpp"
#include "evenhand/study/commands/input_check.hpp"
#include "evenhand/study/model_file/saved_model.hpp"
#include "evenhand/study/options/column_use.hpp"
#include "evenhand/study/options/option_values.hpp"
#include "evenhand/study/run.hpp"
#include "foreign_learner.hpp"

// evenhand/_native.pyi describes this module.
namespace evenhand::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;
using Texts = std::vector<std::string>;

constexpr const char* kStreamCapsule = "arrow_array_stream";

struct HeldModel {
  std::shared_ptr<const SavedModel> saved;
};

struct Call {
  Command command;
  Options options;
};

// An `ArrowTable` of evenhand/_tables.py, or None. Python keeps its memory during the call.
class GivenTable {
 public:
  explicit GivenTable(nb::handle table) {
    if (table.is_none()) return;
    stream_ = static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(table[0].ptr(), kStreamCapsule));
    if (stream_ == nullptr) throw nb::python_error();
    for (const auto [place, values] : nb::cast<nb::dict>(table[1])) {
      const auto array = nb::cast<nb::ndarray<nb::ro, nb::ndim<1>>>(values, false);
      strided_.push_back({nb::cast<int>(place), array.data(), array.stride(0),
                          array.dtype() == nb::dtype<float>()});
    }
  }

  std::unique_ptr<Source> open(const char* name, const Options& options) const {
    return stream_ != nullptr ? open_stream(stream_, name, options.read.decimal, strided_)
                              : nullptr;
  }

 private:
  ArrowArrayStream* stream_ = nullptr;
  std::vector<StridedColumn> strided_;
};

nb::capsule stream_of(const StreamSink& sink) {
  auto stream = std::make_unique<ArrowArrayStream>();
  sink.export_stream(stream.get());
  return {stream.release(), kStreamCapsule, [](void* held) noexcept {
            const std::unique_ptr<ArrowArrayStream> left(static_cast<ArrowArrayStream*>(held));
            if (left->release != nullptr) left->release(left.get());
          }};
}

Result run_call(const Call& call, nb::handle data, nb::handle test, const HeldModel* model,
                nb::handle learner, StreamSink* sink, bool summed, InputCounts* part_of,
                bool keeps_every_feature) {
  Options options = call.options;
  options.roles.summed = summed;
  Supplied supplied{.model = model != nullptr ? model->saved : nullptr,
                    .sink = options.output.empty() ? sink : nullptr,
                    .learner = wrap_learner(learner),
                    .keeps_every_feature = keeps_every_feature,
                    .part_of = part_of,
                    .keep_models = true};
  const GivenTable given_data(data);
  const GivenTable given_test(test);
  Result result;
  run_beside_python([&] {
    if (!options.report.empty()) check_report_path(options.report);
    const auto rows = given_data.open(summed ? "the table of counts" : "the table", options);
    const auto held_out = given_test.open("the test table", options);
    supplied.data = rows.get();
    supplied.test = held_out.get();
    supplied.report = [&](const TypedResult& found) {
      return render_report(found, options.report, options.min_cell);
    };
    result = run(call.command, options, supplied);
  });
  return result;
}

// An option's Python name: `test_size`, `lambda_`.
std::string keyword_of(std::string_view option) {
  std::string keyword(option);
  std::ranges::replace(keyword, '-', '_');
  return keyword == "lambda" ? "lambda_" : keyword;
}

std::string as_keyword(std::string_view option, std::string_view /*placeholder*/) {
  return "`" + keyword_of(option) + "`";
}

Texts note_texts(const Notes& notes) {
  Texts texts;
  for (const Message& note : notes) texts.push_back(note.text(as_keyword));
  return texts;
}

void raise_in_python(const std::exception_ptr& thrown, void*) {
  const auto raise = [](const char* kind, const Error& error) {
    const Message& message = error.message();
    const nb::object made =
        nb::module_::import_("evenhand._errors")
            .attr("from_library")(kind, nb::bytes(message.text(as_keyword).c_str()), message.code,
                                  message.options());
    PyErr_SetObject(made.type().ptr(), made.ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const Refusal& error) {
    raise("Refusal", error);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const Error& error) {
    raise("Error", error);
  }
}

void bind_options(nb::module_& module) {
  nb::class_<OptionSpec>(module, "Option")
      .def_ro("name", &OptionSpec::name)
      .def_ro("placeholder", &OptionSpec::placeholder)
      .def_ro("section", &OptionSpec::section)
      .def_ro("help", &OptionSpec::help)
      .def_ro("repeated", &OptionSpec::repeated)
      .def_prop_ro("kind",
                   [](const OptionSpec& option) {
                     return std::array{"flag", "number", "text",
                                       "path"}[static_cast<int>(option.kind)];
                   })
      .def_prop_ro("default", [](const OptionSpec& option) { return option.get({}); })
      .def("serves", [](const OptionSpec& option, std::string_view command) {
        return option.serves(find_command(command).command);
      });
  module.def("options", [] { return std::vector(option_table().begin(), option_table().end()); });
  module.def("keyword", keyword_of);
  module.def("reject_option", [](std::string_view command, std::string_view name) {
    reject_option(find_command(command).command, name);
  });
  module.def("criterion_basis", [](std::string_view name) {
    return std::array{"decisions", "scores",
                      "regression"}[static_cast<int>(find_criterion(name).basis)];
  });
}

void bind_model(nb::module_& module) {
  nb::class_<HeldModel>(module, "Model")
      .def_static("load", [](const std::string& path) { return HeldModel{load_model(path)}; })
      .def("__getstate__",
           [](const HeldModel& model) {
             const nb::object scorer = unwrap_scorer(model.saved->model.scorer.get());
             return nb::make_tuple(model_text(*model.saved, !scorer.is_none()), scorer);
           })
      .def("__setstate__",
           [](HeldModel& model, const nb::tuple& state) {
             new (&model) HeldModel{parse_model(nb::cast<std::string>(state[0]),
                                                "the pickled model", wrap_scorer(state[1]))};
           })
      .def("save",
           [](const HeldModel& model, const std::string& path) {
             check_output(path, {});
             write_file(path, model_text(*model.saved));
           })
      .def_prop_ro("settings", [](const HeldModel& model) { return model.saved->settings; })
      .def_prop_ro("score_column", [](const HeldModel& model) { return model.saved->roles.score; })
      .def_prop_ro("decides_by_group",
                   [](const HeldModel& model) { return model.saved->model.needs_group(); })
      .def_prop_ro("needs_group",
                   [](const HeldModel& model) {
                     return model.saved->model.reads_group(model.saved->roles.groups);
                   })
      .def_prop_ro(
          "has_capacity",
          [](const HeldModel& model) { return model.saved->model.rule.capacity.has_value(); })
      .def_prop_ro("features",
                   [](const HeldModel& model) {
                     Texts names;
                     for (const Input& input : model.saved->model.inputs())
                       names.push_back(input.name);
                     return names;
                   })
      .def("outcomes", [](const HeldModel& model) {
        Column column{"decision"};
        for (const Class& each : model.saved->classes) {
          column.codes.push_back(static_cast<std::int32_t>(column.levels.size()));
          column.levels.push_back({each.text(), each.text()});
        }
        auto sink = std::make_shared<StreamSink>();
        sink->write({column.size(), {column}})();
        return sink;
      });
}

// A model of the user's estimator scores the training rows in Python.
HeldModel made_model(const ModelMaker& make) {
  HeldModel model;
  run_beside_python([&] { model.saved = make(); });
  return model;
}

// One by one, so that a model that cannot be pickled leaves None, and the result still can be.
nb::list pickled_models(const Result& result) {
  const nb::object dumps = nb::module_::import_("pickle").attr("dumps");
  nb::list all;
  for (const ModelMaker& make : result.models) {
    const HeldModel model = made_model(make);
    try {
      all.append(dumps(model));
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_Exception)) throw;
      all.append(nb::none());
    }
  }
  return all;
}

std::vector<ModelMaker> unpickled_models(nb::handle pickled) {
  const nb::object loads = nb::module_::import_("pickle").attr("loads");
  std::vector<ModelMaker> all;
  for (const nb::handle bytes : pickled) {
    all.emplace_back([saved = bytes.is_none() ? nullptr : nb::cast<HeldModel>(loads(bytes)).saved] {
      if (saved) return saved;
      throw InputError("no_such_model", "This model could not be pickled with its result.");
    });
  }
  return all;
}

void bind_result(nb::module_& module) {
  nb::class_<Result>(module, "Result")
      .def("__getstate__",
           [](const Result& result) {
             return nb::make_tuple(result.json->dump(), result.status,
                                   result.model ? nb::cast(HeldModel{result.model}) : nb::none(),
                                   pickled_models(result));
           })
      .def("__setstate__",
           [](Result& result, const nb::tuple& state) {
             const auto typed = std::make_shared<const TypedResult>(
                 read_result(Json::parse(nb::cast<std::string>(state[0]))));
             new (&result)
                 Result{ResultJson(typed),
                        state[2].is_none() ? nullptr : nb::cast<HeldModel>(state[2]).saved,
                        nb::cast<int>(state[1]), typed};
             if (state.size() > 3) result.models = unpickled_models(state[3]);
           })
      .def_ro("status", &Result::status)
      .def_prop_ro("model",
                   [](const Result& result) {
                     return result.model ? std::optional(HeldModel{result.model}) : std::nullopt;
                   })
      .def("model_at",
           [](const Result& result, std::size_t position) {
             return made_model([&] { return result.model_at(position); });
           })
      .def("model_of",
           [](const Result& result, const std::string& method) {
             return made_model([&] { return result.model_of(method); });
           })
      .def("json", [](const Result& result) { return result_json(*result.typed).dump(); })
      .def("notes", [](const Result& result) { return note_texts(result.typed->notes); })
      .def("text", [](const Result& result) { return render_terminal(*result.typed, {}); })
      .def("html", [](const Result& result) { return render_html_fragment(*result.typed); });
}

// Spark's executors pickle these for the driver.
void bind_input_counts(nb::module_& module) {
  using Numbers = std::array<double, sizeof(InputCounts::OfColumn) / sizeof(double)>;
  using State = std::tuple<double, double, std::map<std::string, Numbers>>;
  nb::class_<InputCounts>(module, "InputCounts")
      .def(nb::init<>())
      .def("add", &InputCounts::add)
      .def("__getstate__",
           [](const InputCounts& counts) {
             std::map<std::string, Numbers> columns;
             for (const auto& [name, column] : counts.columns)
               columns[name] = std::bit_cast<Numbers>(column);
             return State{counts.rows, counts.strangers, columns};
           })
      .def("__setstate__", [](InputCounts& counts, const State& state) {
        const auto& [rows, strangers, columns] = state;
        new (&counts) InputCounts{rows, strangers};
        for (const auto& [name, column] : columns)
          counts.columns[name] = std::bit_cast<InputCounts::OfColumn>(column);
      });
}

void bind_call(nb::module_& module) {
  nb::class_<StreamSink>(module, "Sink")
      .def(nb::init<>())
      .def(
          "__arrow_c_stream__", [](const StreamSink& sink, nb::handle) { return stream_of(sink); },
          "requested_schema"_a = nb::none());
  nb::class_<CellKey>(module, "CellKey")
      .def_ro("column", &CellKey::column)
      .def_ro("edges", &CellKey::edges)
      .def_prop_ro("agree", [](const CellKey& key) {
        return std::array{"value", "band", "weight", "count"}[static_cast<int>(key.agree)];
      });
  module.attr("CELL_TOTALS") = std::vector(kCellTotals.begin(), kCellTotals.end());

  nb::class_<Call>(module, "Call")
      .def("__init__",
           [](Call* call, std::string_view name, const Settings& settings) {
             const Command command = find_command(name).command;
             new (call) Call{command, make_options(command, settings)};
           })
      .def_prop_ro("reads_features",
                   [](const Call& call) { return reads_features(call.command, call.options); })
      .def("values",
           [](const Call& call, std::string_view name) {
             if (name == "data") return Texts(call.options.data.empty() ? 0 : 1, call.options.data);
             const OptionSpec* found = find_option(name);
             return found == nullptr ? Texts() : found->get(call.options);
           })
      .def(
          "named_among",
          [](const Call& call, const Texts& columns, const HeldModel* model) {
            return named_among(columns, call.options,
                               model != nullptr ? model->saved.get() : nullptr);
          },
          "columns"_a, "model"_a.none())
      .def("plan_cells",
           [](const Call& call, const Texts& columns) { return plan_cells(columns, call.options); })
      .def("run", &run_call, "data"_a.none(), "test"_a = nb::none(), "model"_a = nb::none(),
           "learner"_a = nb::none(), "sink"_a = nb::none(), "summed"_a = false,
           "part_of"_a = nb::none(), "keeps_every_feature"_a = false)
      .def("check_inputs",
           [](const Call& call, const HeldModel& model, const InputCounts& counts) {
             return note_texts(check_inputs(*model.saved, counts, call.command, call.options));
           })
      .def("write_report", [](const Call& call, const Result& result, const Texts& inputs) {
        const Options& options = call.options;
        check_report_path(options.report);
        check_output(options.report, inputs);
        run_beside_python([&] { write_report(*result.typed, options.report, options.min_cell); });
      });
}

}  // namespace
}  // namespace evenhand::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param): nanobind's signature
  using namespace evenhand::python;
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raise_in_python);
  module.attr("VERSION") = evenhand::version();
  bind_options(module);
  bind_model(module);
  bind_result(module);
  bind_input_counts(module);
  bind_call(module);
}
