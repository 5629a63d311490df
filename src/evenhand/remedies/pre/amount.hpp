#pragma once

#include "evenhand/base/declare_option.hpp"
#include "evenhand/remedies/method.hpp"

namespace evenhand {

struct AmountOptions {
  std::optional<double> amount;

  bool operator==(const AmountOptions&) const = default;
};

/// How far to move the features, from 0 to 1.
inline double amount_of(const MethodOptions& options) {
  return options.own.get<AmountOptions>().amount.value_or(1);
}

/// Gives that option to a method that moves features part of the way.
inline Method with_amount(Method method) {
  method.options = {own_option("amount", "X", &AmountOptions::amount,
                               "decorrelate, repair: how far to move features; 1 unless tuned.",
                               {0, 1})};
  method.variants = [](Training&, const MethodOptions& options) {
    return vary(options, &AmountOptions::amount, {0.25, 0.5, 0.75, 1});
  };
  method.strength.option = "amount";
  method.strength.set = [](Training&, MethodOptions& options, double amount) {
    options.own.edit<AmountOptions>().amount = amount;
  };
  method.strength.path = [](Training&, const MethodOptions&, std::size_t count) {
    return evenly_spaced(0, 1, count);
  };
  return method;
}

}  // namespace evenhand
