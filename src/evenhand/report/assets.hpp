#pragma once

#include <string_view>

/// The files under assets/, and the chart library. cmake/embed_assets.py writes their definitions.
namespace evenhand::report::assets {

extern const std::string_view kBlocksCss;
extern const std::string_view kPageCss;
extern const std::string_view kChartsJs;
extern const std::string_view kNoticesTxt;
extern const std::string_view kVegaJs;

}  // namespace evenhand::report::assets
