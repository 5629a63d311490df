// Times fitting alone, without reading or auditing. Prints the seconds to encode the features, to
// fit the baseline, and from there to fit the method or to walk its path.
// Usage: bench_solver fit|frontier DATA [NAME=VALUE...]

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "evenhand/models/linear/encoder.hpp"
#include "evenhand/study/options/resolve.hpp"
#include "evenhand/study/study_data.hpp"

namespace {

using namespace evenhand;

template <class Work>
void time_best(double& best, const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  best = std::min(best,
                  std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

void time_fits(const std::vector<std::string>& words) {
  const Command command = find_command(words.at(1)).command;
  Settings settings = {{"data", {words.at(2)}}};
  for (const std::string& word : std::span(words).subspan(3)) {
    const auto [name, value] = split_assignment(word, "option");
    settings[name].push_back(value);
  }
  const Options options = make_options(command, settings);
  const auto source = open_source(options.data, options.read, named_columns(options.roles));
  const Supplied supplied{source.get()};
  const Job job{command, resolve_options(command, options, supplied), supplied};
  const Method& method = *named_methods(command, options, supplied)[0];
  RunLog log;
  const StudyData data =
      prepare_study(job, log, {&method}, learners_to_try(job.command, job.options, job.supplied));

  double encoding = kInfinity;
  double baseline = kInfinity;
  double remedy = kInfinity;
  for (int repeat = 0; repeat < 5; ++repeat) {
    Training training(data.dataset, data.split.train);
    MethodOptions chosen = data.options_for(method);
    time_best(encoding, [&] {
      if (data.dataset.traits().encodes) encode(training.features());
    });
    time_best(baseline, [&] { training.baseline(chosen); });
    time_best(remedy, [&] {
      if (command == Command::fit) {
        fit_method(method, training, chosen);
        return;
      }
      for (const double strength : method.strength.path(training, chosen, options.points)) {
        method.strength.set(training, chosen, strength);
        fit_method(method, training, chosen);
      }
    });
  }
  fmt::print("{} {} {}\n", encoding, baseline, remedy);
}

}  // namespace

int main(int count, char** words) {
  try {
    time_fits({words, words + count});
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
