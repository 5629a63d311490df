#include "evenhand/stats/roots.hpp"

#include <boost/math/tools/toms748_solve.hpp>

namespace evenhand {

double find_root(const std::function<double(double)>& function, double low, double high) {
  boost::uintmax_t steps = 60;
  const boost::math::tools::eps_tolerance<double> bits(34);
  return boost::math::tools::toms748_solve(function, low, high, bits, steps).second;
}

}  // namespace evenhand
