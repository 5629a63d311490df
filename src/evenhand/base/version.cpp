#include "evenhand/base/version.hpp"

namespace evenhand {

std::string_view version() { return EVENHAND_VERSION; }

}  // namespace evenhand
