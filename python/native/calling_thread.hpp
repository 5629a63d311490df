#pragma once

#include <functional>

namespace evenhand::python {

/// Runs `work` on a new thread, under a monitor. Meanwhile the calling thread, which must hold the
/// GIL, releases it, answers `call_python`, and watches for Ctrl-C.
///
/// OpenMP keeps a pool for each thread that starts a loop, and that pool does not survive a fork.
/// This one ends with the call, so the process may fork afterwards.
void run_beside_python(const std::function<void()>& work);

/// From any thread inside `run_beside_python`: runs `call` on the calling thread, with the GIL, and
/// waits. A Python exception other than `Refusal` cancels the work, and `run_beside_python` then
/// raises it.
void call_python(const std::function<void()>& call);

}  // namespace evenhand::python
