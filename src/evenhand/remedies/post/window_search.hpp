#pragma once

#include <optional>
#include <vector>

#include "evenhand/base/buffer.hpp"

namespace evenhand {

/// One group's choices, in an order along which no rate ever falls.
struct Ladder {
  /// What must lie inside the window at each rung. `high` is empty if it equals `low`.
  struct Track {
    Buffer<double> low;
    Buffer<double> high;

    const Buffer<double>& top() const { return high.empty() ? low : high; }
  };

  Buffer<double> costs;
  std::vector<Track> tracks;
  /// Only under a capacity: the weight selected at each rung, and the score of each step to the
  /// next. The costs must then be convex in that weight.
  Buffer<double> selected;
  Buffer<double> step_scores;
};

/// A rung, and the share of the step to the next that is taken as well.
struct LadderPosition {
  std::size_t rung = 0;
  double beyond = 0;
};

/// Finds the cheapest rungs, one on each ladder, such that on every track they fit in a window of
/// a given width. It is branch and bound on where the windows start, and is exact: each ladder
/// takes its cheapest rung in the range left to it, and if two of those are too far apart, the
/// window starts either below a point between them or above it.
/// Under a capacity the ladders instead take their best steps until the room is full.
class WindowSearch {
 public:
  WindowSearch(std::vector<Ladder> ladders, std::optional<double> room);

  /// Nothing if no choice fits. Tracks past the last width are free.
  std::optional<std::vector<LadderPosition>> solve(Values widths) const;

 private:
  struct Range {
    std::uint32_t first;
    std::uint32_t last;
  };
  struct Node {
    std::vector<Range> ranges;
    std::vector<LadderPosition> choice;
    double cost = 0;
  };

  std::size_t cheapest(std::size_t ladder, Range range) const;
  bool fill_room(Node& node) const;
  /// Sets the node's choice and cost. False if it has none.
  bool relax(Node& node) const;

  std::vector<Ladder> ladders_;
  std::optional<double> room_;
  /// For each ladder, a tree of the cheapest rung in each run of blocks.
  std::vector<Rows> trees_;
  /// For each ladder, each step's place among all steps, best first.
  std::vector<Rows> step_ranks_;
  std::size_t steps_ = 0;
};

}  // namespace evenhand
