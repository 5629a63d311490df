#include "evenhand/base/kernels.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "evenhand/base/kernels.cpp"
#include <hwy/foreach_target.h>
// The order matters: these two are read anew for each instruction set.
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace evenhand::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, kLanes>;
using Vector = hn::Vec<Tag>;
constexpr Tag kTag;

HWY_INLINE Vector load(const double* from) { return hn::LoadU(kTag, from); }
HWY_INLINE double total(Vector lanes) { return hn::GetLane(hn::SumOfLanes(kTag, lanes)); }

void combine(Panel vectors, const double* factors, std::size_t length, double* out) {
  std::fill_n(out, length, 0.0);
  std::size_t j = 0;
  for (; j + 4 <= vectors.count; j += 4) {
    const double* first = vectors.data + j * vectors.stride;
    const Vector f0 = hn::Set(kTag, factors[j]);
    const Vector f1 = hn::Set(kTag, factors[j + 1]);
    const Vector f2 = hn::Set(kTag, factors[j + 2]);
    const Vector f3 = hn::Set(kTag, factors[j + 3]);
    for (std::size_t i = 0; i < length; i += hn::Lanes(kTag)) {
      Vector sum = hn::MulAdd(f0, load(first + i), load(out + i));
      sum = hn::MulAdd(f1, load(first + vectors.stride + i), sum);
      sum = hn::MulAdd(f2, load(first + 2 * vectors.stride + i), sum);
      sum = hn::MulAdd(f3, load(first + 3 * vectors.stride + i), sum);
      hn::StoreU(sum, kTag, out + i);
    }
  }
  for (; j < vectors.count; ++j) {
    const double* vector = vectors.data + j * vectors.stride;
    const Vector factor = hn::Set(kTag, factors[j]);
    for (std::size_t i = 0; i < length; i += hn::Lanes(kTag)) {
      hn::StoreU(hn::MulAdd(factor, load(vector + i), load(out + i)), kTag, out + i);
    }
  }
}

// Vectors i to i + 3 of `left` against j to j + Width - 1 of `right`, with all sums in registers.
// Past the last vector, that one is read again and its sums are discarded.
template <std::size_t Width>
HWY_INLINE void add_tile(Panel left, std::size_t i, Panel right, std::size_t j, std::size_t length,
                         double scale, double* out, std::size_t out_stride) {
  constexpr std::size_t kHeight = 4;
  const double* lefts[kHeight];
  const double* rights[Width];
  Vector sums[kHeight][Width];
#pragma GCC unroll 4
  for (std::size_t a = 0; a < kHeight; ++a) {
    lefts[a] = left.data + std::min(i + a, left.count - 1) * left.stride;
#pragma GCC unroll 4
    for (std::size_t b = 0; b < Width; ++b) {
      rights[b] = right.data + std::min(j + b, right.count - 1) * right.stride;
      sums[a][b] = hn::Zero(kTag);
    }
  }
  for (std::size_t at = 0; at < length; at += hn::Lanes(kTag)) {
#pragma GCC unroll 4
    for (std::size_t a = 0; a < kHeight; ++a) {
      const Vector entries = load(lefts[a] + at);
#pragma GCC unroll 4
      for (std::size_t b = 0; b < Width; ++b) {
        sums[a][b] = hn::MulAdd(entries, load(rights[b] + at), sums[a][b]);
      }
    }
  }
#pragma GCC unroll 4
  for (std::size_t a = 0; a < kHeight; ++a) {
#pragma GCC unroll 4
    for (std::size_t b = 0; b < Width; ++b) {
      if (i + a < left.count && j + b < right.count) {
        out[i + a + (j + b) * out_stride] += scale * total(sums[a][b]);
      }
    }
  }
}

void add_dots(Panel vectors, const double* other, std::size_t length, double* out) {
  for (std::size_t i = 0; i < vectors.count; i += 4) {
    add_tile<1>(vectors, i, {other, 0, 1}, 0, length, 1.0, out, 0);
  }
}

void add_cross_products(Panel left, Panel right, std::size_t length, double scale, double* out,
                        std::size_t out_stride, bool upper_only) {
  constexpr std::size_t kWidth = HWY_MAX_BYTES >= 64 ? 4 : 3;  // 32 registers, or 16
  for (std::size_t j = 0; j < right.count; j += kWidth) {
    const std::size_t end = upper_only ? std::min(left.count, j + kWidth) : left.count;
    for (std::size_t i = 0; i < end; i += 4) {
      add_tile<kWidth>(left, i, right, j, length, scale, out, out_stride);
    }
  }
}

void scale_entries(Panel vectors, const double* weights, std::size_t length, double* out) {
  for (std::size_t at = 0; at < vectors.count * vectors.stride; at += vectors.stride) {
    for (std::size_t i = 0; i < length; i += hn::Lanes(kTag)) {
      hn::StoreU(hn::Mul(load(vectors.data + at + i), load(weights + i)), kTag, out + at + i);
    }
  }
}

// exp(-|logit|), kept clear of subnormal numbers.
HWY_INLINE Vector smaller_odds(Vector logit) {
  return hn::Exp(kTag, hn::Max(hn::Neg(hn::Abs(logit)), hn::Set(kTag, -600.0)));
}

double log_loss(const double* logits, const double* labels, const double* weights,
                std::size_t length, double* slopes, double* curvatures) {
  const Vector zero = hn::Zero(kTag);
  const Vector one = hn::Set(kTag, 1.0);
  Vector loss = zero;
  for (std::size_t i = 0; i < length; i += hn::Lanes(kTag)) {
    const Vector weight = load(weights + i);
    const Vector sign = hn::NegMulAdd(hn::Set(kTag, 2.0), load(labels + i), one);
    const Vector against = hn::Mul(sign, load(logits + i));  // the logit of the wrong label
    const Vector odds = smaller_odds(against);
    const Vector larger = hn::Div(one, hn::Add(one, odds));
    const Vector smaller = hn::Mul(odds, larger);
    const Vector wrong = hn::IfThenElse(hn::Gt(against, zero), larger, smaller);
    loss = hn::MulAdd(weight, hn::Add(hn::Max(against, zero), hn::Log1p(kTag, odds)), loss);
    hn::StoreU(hn::Mul(weight, hn::Mul(sign, wrong)), kTag, slopes + i);
    hn::StoreU(hn::Mul(weight, hn::Mul(larger, smaller)), kTag, curvatures + i);
  }
  return total(loss);
}

void negative_log(double* values, std::size_t length) {
  for (std::size_t i = 0; i < length; i += hn::Lanes(kTag))
    hn::StoreU(hn::Neg(hn::Log(kTag, load(values + i))), kTag, values + i);
}

void sigmoid(double* logits, std::size_t length) {
  const Vector one = hn::Set(kTag, 1.0);
  for (std::size_t i = 0; i < length; i += hn::Lanes(kTag)) {
    const Vector logit = load(logits + i);
    const Vector odds = smaller_odds(logit);
    const Vector above = hn::IfThenElse(hn::Lt(logit, hn::Zero(kTag)), odds, one);
    hn::StoreU(hn::Div(above, hn::Add(one, odds)), kTag, logits + i);
  }
}

}  // namespace evenhand::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace evenhand::kernels {

HWY_EXPORT(combine);
HWY_EXPORT(add_dots);
HWY_EXPORT(add_cross_products);
HWY_EXPORT(scale_entries);
HWY_EXPORT(log_loss);
HWY_EXPORT(negative_log);
HWY_EXPORT(sigmoid);

void combine(Panel vectors, const double* factors, std::size_t length, double* out) {
  HWY_DYNAMIC_DISPATCH(combine)(vectors, factors, length, out);
}

void add_dots(Panel vectors, const double* other, std::size_t length, double* out) {
  HWY_DYNAMIC_DISPATCH(add_dots)(vectors, other, length, out);
}

void add_cross_products(Panel left, Panel right, std::size_t length, double scale, double* out,
                        std::size_t out_stride, bool upper_only) {
  HWY_DYNAMIC_DISPATCH(add_cross_products)(left, right, length, scale, out, out_stride, upper_only);
}

void scale_entries(Panel vectors, const double* weights, std::size_t length, double* out) {
  HWY_DYNAMIC_DISPATCH(scale_entries)(vectors, weights, length, out);
}

double log_loss(const double* logits, const double* labels, const double* weights,
                std::size_t length, double* slopes, double* curvatures) {
  return HWY_DYNAMIC_DISPATCH(log_loss)(logits, labels, weights, length, slopes, curvatures);
}

void negative_log(double* values, std::size_t length) {
  HWY_DYNAMIC_DISPATCH(negative_log)(values, length);
}

void sigmoid(double* logits, std::size_t length) { HWY_DYNAMIC_DISPATCH(sigmoid)(logits, length); }

}  // namespace evenhand::kernels
#endif
