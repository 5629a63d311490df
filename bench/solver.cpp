// Times fitting alone, without reading or auditing. Prints the seconds to encode the features, to
// fit the baseline, and from there to fit the method or to walk its path.
// Usage: bench_solver fit|frontier DATA [NAME=VALUE...]

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "evenhand/study/study.hpp"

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
  Job job{command, options, {source.get()}};
  const Method& method = find_method(options.methods.empty() ? "baseline" : options.methods[0]);
  Study study(job, {&method});

  double encoding = kInfinity;
  double baseline = kInfinity;
  double remedy = kInfinity;
  for (int repeat = 0; repeat < 5; ++repeat) {
    Training training(study.material(), study.training().sample().rows());
    MethodOptions chosen = study.options_for(method);
    time_best(encoding, [&] {
      const Model blank = training.blank_model(chosen);
      if (blank.encoder) training.sample().design_for(blank);
    });
    time_best(baseline, [&] { training.baseline(chosen); });
    time_best(remedy, [&] {
      if (command == Command::fit) return void(fit_method(method, training, chosen));
      for (const double lambda : method.strength.path(training, chosen, options.points)) {
        chosen.lambda = lambda;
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
