#include "evenhand/results/json_fields.hpp"

#include "evenhand/base/error.hpp"
#include "evenhand/base/threshold_json.hpp"

namespace evenhand::json_fields {

namespace {

constexpr std::array<std::string_view, 5> kStatusWords = {
    "no_remedy_needed", "remedy", "none_meets_bound", "too_little_data", "keep_baseline"};
constexpr std::array<std::string_view, 3> kObstacleWords = {"none", "baseline_is_constant",
                                                            "no_remedy_applies"};
constexpr std::array<std::string_view, 4> kLeftOutWords = {"identifier", "date", "copy_of_group",
                                                           "protected_trait"};
constexpr std::array<std::string_view, 3> kPieceWords = {"words", "value", "option"};

template <class Enumeration>
void read_among(std::size_t count, const std::string& word, Enumeration& value) {
  for (std::size_t at = 0; at < count; ++at) {
    value = static_cast<Enumeration>(at);
    if (word_for(value) == word) return;
  }
  throw InputError("bad_result", "The result holds the unknown word {}.", quote(word));
}

}  // namespace

std::string_view word_for(Metric metric) { return metric_name(metric); }
std::string_view word_for(Verdict verdict) { return verdict_name(verdict); }
std::string_view word_for(Scale scale) { return scale == Scale::ratio ? "ratio" : "difference"; }
std::string_view word_for(Recommendation::Status status) {
  return kStatusWords[static_cast<int>(status)];
}
std::string_view word_for(Recommendation::Obstacle obstacle) {
  return kObstacleWords[static_cast<int>(obstacle)];
}
std::string_view word_for(FeatureLeftOut::Reason reason) {
  return kLeftOutWords[static_cast<int>(reason)];
}
std::string_view word_for(Message::Piece::Kind kind) { return kPieceWords[static_cast<int>(kind)]; }

void read_word(const std::string& word, Metric& metric) { metric = find_metric(word); }
void read_word(const std::string& word, Verdict& verdict) {
  read_among(static_cast<std::size_t>(Verdict::inconclusive) + 1, word, verdict);
}
void read_word(const std::string& word, Scale& scale) { read_among(2, word, scale); }
void read_word(const std::string& word, Recommendation::Status& status) {
  read_among(kStatusWords.size(), word, status);
}
void read_word(const std::string& word, Recommendation::Obstacle& obstacle) {
  read_among(kObstacleWords.size(), word, obstacle);
}
void read_word(const std::string& word, FeatureLeftOut::Reason& reason) {
  read_among(kLeftOutWords.size(), word, reason);
}
void read_word(const std::string& word, Message::Piece::Kind& kind) {
  read_among(kPieceWords.size(), word, kind);
}

Json number_json(double number, unsigned style) {
  // Past this a double no longer holds every whole number's digits.
  constexpr double kLargestCount = 1e15;
  if ((style & kThreshold) != 0) return threshold_json(number);
  if (!std::isfinite(number)) return {};
  const bool whole = number == std::floor(number) && std::abs(number) < kLargestCount;
  if ((style & kCount) != 0 && whole) return static_cast<std::int64_t>(number);
  return number;
}

double read_number(const Json& json) { return json.is_null() ? kNoFigure : read_threshold(json); }

Json option_json(const OptionValue& option) {
  Json values = Json::array();
  for (const std::string& text : option.texts) {
    const auto number = plain_number(text);
    if (option.kind == OptionValue::Kind::flag) {
      values.push_back(true);
    } else if (option.kind == OptionValue::Kind::number && number) {
      values.push_back(number_json(*number, kCount));
    } else {
      values.push_back(text);
    }
  }
  return option.list ? values : values[0];
}

OptionValue read_option(const Json& json) {
  OptionValue option{.list = json.is_array()};
  // A lone value is iterated over as a list of one.
  for (const Json& value : json) {
    if (value.is_boolean()) {
      option.kind = OptionValue::Kind::flag;
      option.texts.emplace_back("true");
    } else if (value.is_number()) {
      option.kind = OptionValue::Kind::number;
      option.texts.push_back(number_text(value.get<double>()));
    } else {
      option.texts.push_back(value.get<std::string>());
    }
  }
  return option;
}

}  // namespace evenhand::json_fields
