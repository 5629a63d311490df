#pragma once

#include "evenhand/analyses/evidence.hpp"
#include "evenhand/results/analysis_result.hpp"

namespace evenhand {

/// For each group column, how well the features predict it, together and one at a time.
std::vector<ProxyResult> find_proxies(const Evidence& evidence,
                                      const std::vector<std::string>& group_columns);

}  // namespace evenhand
