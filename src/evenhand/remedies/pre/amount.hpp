#pragma once

#include "evenhand/remedies/method.hpp"

namespace evenhand {

/// Gives a method that moves features part of the way the option `--amount`, from 0 to 1.
inline Method with_amount(Method method) {
  method.options = {"amount"};
  method.variants = [](Training&, const MethodOptions& options) {
    return vary(options, &MethodOptions::amount, {0.25, 0.5, 0.75, 1});
  };
  method.strength = {
      "amount", [](Training&, MethodOptions& options, double amount) { options.amount = amount; },
      [](Training&, const MethodOptions&, std::size_t count) {
        return evenly_spaced(0, 1, count);
      }};
  return method;
}

}  // namespace evenhand
