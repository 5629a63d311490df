#pragma once

#include <cstddef>

/// The innermost loops. Each is compiled for several instruction sets, and the widest that the
/// processor has is chosen when the program runs. Every `length` is a multiple of `kLanes`.
namespace evenhand::kernels {

inline constexpr std::size_t kLanes = 8;

constexpr std::size_t padded(std::size_t length) { return (length + kLanes - 1) / kLanes * kLanes; }

/// `count` vectors that start `stride` numbers apart.
struct Panel {
  const double* data;
  std::size_t stride;
  std::size_t count;
};

/// out = the sum over j of factors[j] times vector j.
void combine(Panel vectors, const double* factors, std::size_t length, double* out);

/// out[j] += vector j · other.
void add_dots(Panel vectors, const double* other, std::size_t length, double* out);

/// out[i + j·out_stride] += scale · (left i · right j). With `upper_only`, entries far enough
/// below the diagonal (i > j) are skipped and those next to it hold nothing of use.
void add_cross_products(Panel left, Panel right, std::size_t length, double scale, double* out,
                        std::size_t out_stride, bool upper_only);

/// out vector j = vector j times `weights`, entry by entry, with the same stride.
void scale_entries(Panel vectors, const double* weights, std::size_t length, double* out);

/// The weighted log loss of logits against 0/1 labels, with each row's first and second derivative.
double log_loss(const double* logits, const double* labels, const double* weights,
                std::size_t length, double* slopes, double* curvatures);

/// Replaces each positive number by minus its logarithm.
void negative_log(double* values, std::size_t length);

/// Replaces each logit by its probability.
void sigmoid(double* logits, std::size_t length);

}  // namespace evenhand::kernels
