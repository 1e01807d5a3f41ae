/* Compiles the kernels for the includer's instruction set, as TABLE named NAME. */
#include "vector.h"

#include "bounds.h"
#include "keys.h"
#include "lists.h"
#include "networks.h"
#include "precise.h"
#include "sets.h"

#include "eigen.h"

const fastid_kernels TABLE = {
    .name = NAME,
    .sketches_pay = SKETCHES_PAY,
    .n_doubles = DOUBLES,
    .scan_by_differences = scan_by_differences,
    .scan_by_products = scan_by_products,
    .scan_sketches = scan_sketches,
    .add_tails = add_tails,
    .bound_boxes = bound_boxes,
    .bound_balls = bound_balls,
    .at_most = at_most,
    .collect = collect,
    .collect_mirrored = collect_mirrored,
    .narrow = narrow,
    .keep = keep,
    .rank = rank,
    .sort_lanes = sort_lanes,
    .add_keys = add_keys,
    .exact = exact,
    .fingerprint = fingerprint,
    .transpose = transpose,
    .round_tile = round_tile,
    .sketch = sketch,
    .product = product,
    .logarithms = logarithms,
    .accumulate = accumulate,
    .fill_square = fill_square,
    .least = least,
    .count_below = count_below,
    .sum_pairs = sum_pairs,
    .sum_chords = sum_chords,
    .reflect = reflect,
    .sweep = sweep,
    .converge = converge,
    .reflect_back = reflect_back,
};
