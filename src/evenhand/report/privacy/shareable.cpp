#include "evenhand/report/privacy/shareable.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "evenhand/base/parallel.hpp"
#include "evenhand/metrics/change.hpp"
#include "evenhand/report/privacy/mentions.hpp"
#include "evenhand/report/privacy/pooling.hpp"

namespace evenhand::report {
namespace {

// Null if the key is absent or its value is null.
Json* member(Json* json, const char* key) {
  return json != nullptr && json->contains(key) && !(*json)[key].is_null() ? &(*json)[key]
                                                                           : nullptr;
}

std::vector<Json*> elements(Json* json, const char* key) {
  std::vector<Json*> all;
  if (Json* list = member(json, key); list != nullptr && list->is_array()) {
    for (Json& each : *list) all.push_back(&each);
  }
  return all;
}

template <class Predicate>
bool erase_where(Json* list, const Predicate& unwanted) {
  return list != nullptr && list->is_array() &&
         std::erase_if(list->get_ref<Json::array_t&>(), unwanted) > 0;
}

// Drops the entries of fewer than `least` people, and the next smallest if those add up to fewer.
template <class Size>
bool erase_small(Json* list, double least, const Size& size) {
  if (list == nullptr) return false;
  double hidden = 0;
  double smallest_left = INFINITY;
  for (const Json& each : *list) {
    const double people = size(each);
    people < least ? hidden += people : smallest_left = std::min(smallest_left, people);
  }
  const bool exposed = hidden > 0 && hidden < least;
  return erase_where(list, [&](const Json& each) {
    return size(each) < least || (exposed && size(each) == smallest_left);
  });
}

// Audits of the same people, which are therefore pooled alike.
struct Part {
  struct Entry {
    Json* audit;
    /// Against the first entry, which is then the baseline.
    Json* change = nullptr;
  };
  std::vector<Entry> entries;
  double people = INFINITY;
  bool pooled = false;
  bool remedy_pooled = false;

  void add(Json* audit, Json* change = nullptr) {
    if (audit != nullptr) entries.push_back({audit, change});
  }
};

class Protector {
 public:
  Protector(Json& result, int min_cell) : result_(result), view_(result), least_(min_cell) {}

  Json protect() {
    find_parts();
    for (Part* part : {&shown_, &training_}) pool(*part);
    if (std::min(shown_.people, training_.people) < least_)
      return {{"min_cell", least_}, {"too_few", true}};
    if (training_.entries.empty()) training_ = shown_;
    protect_drift();
    protect_scan();
    protect_exploration();
    protect_remedies();
    protect_sentences();
    protect_rows();
    small_.hide_in_options(result_["options"]);
    small_.hide_in_command(result_["run"]["command_line"]);
    return {{"min_cell", least_}, {"pooled", shown_.pooled || training_.pooled}};
  }

 private:
  void find_parts() {
    if (view_["overall"]) shown_.add(&result_);
    for (Json* audit : elements(&result_, "thresholds")) shown_.add(audit);
    shown_.add(member(&result_, "baseline"));
    trained_ = elements(&result_, view_["points"] ? "points" : "candidates");
    if (view_["fitted"]) trained_ = {&result_};
    const char* judged_on = view_["split"]["test"].number() > 0 ? "test"
                            : view_["candidates"]               ? "validation"
                                                                : "train";
    for (Json* each : trained_) {
      shown_.add(member(each, judged_on), member(each, "change"));
      for (const char* key : {"train", "validation"}) {
        if (std::string_view(key) != judged_on) training_.add(member(each, key));
      }
    }
  }

  void pool(Part& part) {
    if (part.entries.empty()) return;
    const View first = *part.entries[0].audit;
    part.people = first["overall"]["n"].number();
    if (part.people < least_) return;
    for (const View grouping : first["groupings"].items()) {
      for (const View group : grouping["groups"].items()) {
        if (group["n"].number() < least_) small_.add(grouping["columns"], group);
      }
    }
    const std::vector<GroupingPlan> plans = plan_pools(first, least_);
    for (std::size_t at = 0; at < plans.size(); ++at) {
      const bool remedied = view_["remedy_grouping"].number() == at;
      // Of the rows that are not shown, a report gives only the remedied grouping's gaps.
      const bool told = &part == &shown_ || remedied || (at == 0 && !view_["remedy_grouping"]);
      if (!plans[at].alters || !told) continue;
      part.pooled = true;
      part.remedy_pooled |= remedied;
      pool_one(part, at, plans[at], remedied);
    }
    for (const Part::Entry& entry : part.entries) {
      for (Json* grouping : elements(entry.audit, "groupings")) {
        for (Json* group : elements(grouping, "groups"))
          erase_small(member(group, "calibration"), least_,
                      [](View bin) { return bin["n"].number(); });
      }
    }
  }

  void pool_one(Part& part, std::size_t position, const GroupingPlan& plan, bool remedied) {
    std::vector<GroupingAudit> found(part.entries.size());
    parallel_for(found.size(), [&](std::size_t at) {
      Json& audit = *part.entries[at].audit;
      found[at] =
          pool_grouping(audit.at("groupings")[position], plan, View(audit)["overall"], view_);
    });
    for (std::size_t at = 0; remedied && at < found.size(); ++at) {
      Json* change = part.entries[at].change;
      if (member(change, "groups") == nullptr) continue;
      pool_change(*change, plan);
      const Criterion& criterion = find_criterion(view_["options"]["criterion"].text());
      (*change)["levels_down"] =
          found[0].find(criterion.name) != nullptr && levels_down(criterion, found[0], found[at]);
    }
  }

  // A share times a number of people is a count, in training as well as now.
  void protect_drift() {
    bool withheld = false;
    const double trained_on = view_["drift"]["training_people"].number();
    for (Json* grouping : elements(member(&result_, "drift"), "groupings")) {
      std::set<std::string> shown_now;
      for (const View now : view_["groupings"].items()) {
        if (!now["columns"].same_as((*grouping)["columns"])) continue;
        for (const View group : now["groups"].items()) shown_now.insert(group["name"].text());
      }
      // A group that is pooled now counts as small.
      const auto size = [&](View group) {
        const double then = std::round(group["then"].number() * trained_on);
        if (!shown_now.contains(group["name"].text())) return std::min(then, least_ - 1.0);
        return then == 0 ? INFINITY : then;
      };
      if (erase_small(member(grouping, "groups"), least_, size) || shown_.pooled) {
        grouping->erase("gaps");
        withheld = true;
      }
    }
    if (withheld) result_["drift"]["withheld"] = true;
  }

  void protect_scan() {
    Json* scan = member(&result_, "scan");
    const bool erased = erase_where(member(scan, "subgroups"), [&](View subgroup) {
      return std::min(subgroup["confirming_n"].number(), shown_.people - subgroup["n"].number()) <
             least_;
    });
    if (erased) (*scan)["withheld"] = true;
    // A subgroup may be the very group that was pooled to cover a small one.
    for (Json* subgroup : elements(scan, "subgroups")) {
      if (shown_.pooled) (*subgroup)["n"] = nullptr;
    }
  }

  void protect_exploration() {
    for (Json* proxy : elements(&result_, "proxies")) {
      erase_where(member(proxy, "features"),
                  [&](View each) { return small_.includes(each["group"]); });
      if (erase_where(member(proxy, "groups"), [&](View group) { return small_.includes(group); }))
        (*proxy)["auc"] = {{"reason", "it may be that of a small group"}};
    }
    for (Json* leak : elements(&result_, "leaks")) {
      const View giveaway = View(*leak)["giveaway"];
      if (giveaway["people"].number() + giveaway["others"].number() < least_)
        leak->erase("giveaway");
    }
  }

  void protect_model(Json* model) const {
    if (model == nullptr) return;
    const auto is_small = [&](View group) { return small_.includes(group); };
    erase_where(member(model, "thresholds"), is_small);
    erase_where(member(member(model, "promise"), "exempt"), is_small);
    if (is_small(View(*model)["flip"]["group"])) model->erase("flip");
    erase_where(member(model, "main_terms"), [&](View term) {
      const double share = term["share"].number();
      const bool uncounted = term["share"] && view_["options"]["weight"];
      // The two figures of a group column's term give the size of its group.
      const bool sizes_a_group =
          (shown_.pooled || training_.pooled) &&
          std::ranges::any_of(view_["options"]["group"].texts(), [&](const std::string& column) {
            return term["name"].text().starts_with(column + "=") || term["name"].is(column) ||
                   term["name"].is(column + " (missing)");
          });
      return is_small(term["group"]) || uncounted || sizes_a_group ||
             std::round(share * training_.people) < least_;
    });
  }

  void protect_remedies() {
    // A frontier's bounds are fractions of the gap among the training rows' own groups.
    const bool bounds_tell = view_["strength"].is("bound") && training_.remedy_pooled;
    for (Json* price : elements(&result_, "price_of_fairness")) {
      if (bounds_tell) (*price)["strength"] = nullptr;
    }
    for (Json* each : trained_) {
      protect_model(member(each, "model"));
      if (training_.remedy_pooled) each->erase("judged_gap");
      Json& described = each == &result_ ? result_["fitted"] : *each;
      small_.hide_in_options(described["options"]);
      small_.hide_in_command(described["command_line"]);
      for (Json* trial : elements(each, "tuning")) {
        if (training_.remedy_pooled) (*trial)["gap"] = nullptr;
      }
      if (!bounds_tell) continue;
      described["strength"] = nullptr;
      described["options"].erase("bound");
      Json& words = described["command_line"];
      if (auto option = std::find(words.begin(), words.end(), "--bound"); option != words.end())
        *++option = kHidden;
    }
  }

  // A sentence may name a small group, give a gap that one is part of, or count a rare value.
  bool is_telling(const std::string& sentence) const {
    const auto has = [&](const char* words) { return sentence.find(words) != std::string::npos; };
    return small_.named_in(sentence) ||
           (training_.remedy_pooled && (has("gap") || has("bound")) && has("0.")) ||
           (has("never saw") && (shown_.pooled || std::strtod(sentence.c_str(), nullptr) < least_));
  }

  void protect_sentences() {
    if (erase_where(member(&result_, "notes"), [&](View note) { return is_telling(note.text()); }))
      result_["notes"].push_back("Notes that concern small groups or rare values are withheld.");
    for (Json* entry : elements(&result_, "skipped")) {
      if (is_telling((*entry)["reason"])) (*entry)["reason"] = "The reason concerns a small group.";
    }
    Json* advice = member(&result_, "recommendation");
    if (advice != nullptr && (training_.remedy_pooled || is_telling((*advice)["reason"]))) {
      (*advice)["reason"] =
          "This was decided by cross-validation on the groups as they are in the file. The figures "
          "behind it are withheld, since some of those groups are small.";
    }
  }

  // Rows left out for their value are a group too.
  void protect_rows() {
    Json& rows = result_["rows"];
    for (const auto& [reason, count] : rows["excluded"].items()) {
      if (reason.find('=') != std::string::npos && count < least_) count = rows["read"] = nullptr;
    }
  }

  Json& result_;
  View view_;
  int least_;
  /// The rows whose groups a report shows, and the training rows where those are others.
  Part shown_;
  Part training_;
  /// What holds a model and its audits: the candidates, the points, or a fit's whole result.
  std::vector<Json*> trained_;
  SmallGroups small_;
};

}  // namespace

Json shareable(const Json& result, int min_cell) {
  Json copy = Json::object();
  copy.get_ref<Json::object_t&>().reserve(result.size() + 1);
  copy.update(result);
  Json privacy = Protector(copy, min_cell).protect();
  copy["privacy"] = std::move(privacy);
  return copy;
}

}  // namespace evenhand::report
