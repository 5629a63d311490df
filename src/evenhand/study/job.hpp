#pragma once

#include "evenhand/data/classes.hpp"
#include "evenhand/data/cohort.hpp"
#include "evenhand/study/run.hpp"

namespace evenhand {

/// One run of a command: its options, resolved against the data, and its open inputs.
struct Job {
  const Command command;
  const Options options;
  const Supplied supplied;

  Source& data() const { return *supplied.data; }
  const Roles& roles() const { return options.roles; }
};

/// What a run has to tell about its input. It is all that a command may change.
struct RunLog {
  RowCounts rows;
  Notes notes;

  void note(Message note) { add_note(notes, std::move(note)); }
  void note(const Notes& more) {
    for (const Message& each : more) add_note(notes, each);
  }
};

/// What a command returns, to which `run` adds what every result has.
struct CommandOutput {
  TypedResult::Answer answer;
  Classes classes;
  std::optional<StudyResult> study;
  std::shared_ptr<const SavedModel> model;
  int status = 0;
  std::vector<ModelMaker> models;
};

CommandOutput explore(const Job& job, RunLog& log);
CommandOutput audit(const Job& job, RunLog& log);
CommandOutput compare(const Job& job, RunLog& log);
CommandOutput frontier(const Job& job, RunLog& log);
CommandOutput fit(const Job& job, RunLog& log);
CommandOutput predict(const Job& job, RunLog& log);

}  // namespace evenhand
