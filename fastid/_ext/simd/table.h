/* Compiles the kernels for the includer's instruction set, as TABLE named NAME. */
#include "vector.h"

#include "filter.h"
#include "precise.h"

const fastid_kernels TABLE = {
    .name = NAME,
    .scan_by_products = scan_by_products,
    .scan_by_differences = scan_by_differences,
    .box_bound = box_bound,
    .ball_bound = ball_bound,
    .at_most = at_most,
    .collect = collect,
    .collect_mirrored = collect_mirrored,
    .narrow = narrow,
    .keep = keep,
    .exact = exact,
    .fingerprint = fingerprint,
    .transpose = transpose,
    .round_tile = round_tile,
    .product = product,
    .logarithms = logarithms,
    .accumulate = accumulate,
};
