#include "evenhand/models/trees/lightgbm_text.hpp"

#include <bit>
#include <cmath>

#include "evenhand/base/text.hpp"
#include "evenhand/data/matrix.hpp"

namespace evenhand {

namespace {

// A tree is written as lines of "key=numbers", with a number for each fork or for each leaf.
class TreeLines {
 public:
  explicit TreeLines(std::string_view text) : text_(text.substr(text.find("\nTree="))) {}

  // A negative node is the complement of a leaf's number.
  Tree from(int node) const {
    if (node < 0) return Tree::of_leaf({values_[~node], counts_[~node]});
    return Tree::of_fork(question_at(node), from(static_cast<int>(lefts_[node])),
                         from(static_cast<int>(rights_[node])));
  }

 private:
  Vector numbers(const std::string& key) const {
    const std::size_t found = text_.find("\n" + key + "=");
    if (found == std::string_view::npos) return {};
    const std::string_view rest = text_.substr(found + key.size() + 2);
    Vector all;
    for (const std::string& word : split(rest.substr(0, rest.find('\n')), ' '))
      all.push_back(plain_number(word).value_or(kInfinity));
    return all;
  }

  ForkQuestion question_at(int node) const {
    constexpr unsigned kCategorical = 1;
    constexpr unsigned kMissingGoesLeft = 2;
    constexpr int kBits = 32;
    const auto kind = static_cast<unsigned>(kinds_[node]);
    ForkQuestion question{static_cast<std::size_t>(features_[node])};
    if ((kind & kCategorical) == 0) {
      // LightGBM sends the threshold itself to the left.
      question.below = std::nextafter(thresholds_[node], kInfinity);
      question.if_missing = (kind & kMissingGoesLeft) != 0;
      return question;
    }
    // The threshold is then the number of a bit set of levels.
    const auto set = static_cast<std::size_t>(thresholds_[node]);
    const auto first = static_cast<int>(set_starts_[set]);
    for (int word = first; word < set_starts_[set + 1]; ++word) {
      for (auto bits = static_cast<std::uint32_t>(set_words_[word]); bits != 0; bits &= bits - 1)
        question.levels.push_back((word - first) * kBits + std::countr_zero(bits));
    }
    return question;
  }

  std::string_view text_;
  Vector features_ = numbers("split_feature");
  Vector thresholds_ = numbers("threshold");
  Vector kinds_ = numbers("decision_type");
  Vector lefts_ = numbers("left_child");
  Vector rights_ = numbers("right_child");
  Vector values_ = numbers("leaf_value");
  Vector counts_ = numbers("leaf_count");
  Vector set_starts_ = numbers("cat_boundaries");
  Vector set_words_ = numbers("cat_threshold");
};

}  // namespace

Tree read_lightgbm_tree(std::string_view text) { return TreeLines(text).from(0); }

}  // namespace evenhand
