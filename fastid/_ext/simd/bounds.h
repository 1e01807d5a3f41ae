/* Lower bounds of the keys in a node's two children, whose shapes lie side by side. */

/* A box is its low corner, then its high corner. A ball is its centre, then its radius. */
INLINE void bound(const int boxes, const float *queries, const float *shapes, int64_t n_axes,
                  uint32_t active, const float *limits, fastid_fork *fork) {
    const int64_t shape_size = boxes ? 2 * n_axes : n_axes + 1;
    floats sums[2][ACROSS] = {0};
    for (int64_t axis = 0; axis < n_axes; axis++) {
        UNROLL for (int side = 0; side < 2; side++) {
            const float *low = shapes + side * shape_size + axis;
            UNROLL for (int v = 0; v < ACROSS; v++) {
                floats query = FLOATS(queries + axis * TILE + v * LANES), nearest = splat(*low);
                if (boxes) nearest = lesser(greater(query, nearest), splat(low[n_axes]));
                floats step = query - nearest;
                sums[side][v] = multiply_add(step, step, sums[side][v]);
            }
        }
    }
    UNROLL for (int side = 0; side < 2; side++) {
        float *gaps = fork->gaps[side];
        UNROLL for (int v = 0; v < ACROSS; v++) FLOATS(gaps + v * LANES) = sums[side][v];
        /* The subtraction cancels, so the rounding of the distance is taken off first. */
        float shrink = 1 - (n_axes + 4) * 0x1p-24f;
        for (int lane = 0; !boxes && lane < TILE; lane++) {
            float gap = sqrtf(gaps[lane]) * shrink - shapes[side * shape_size + n_axes];
            gaps[lane] = gap * fabsf(gap); /* negative inside, which still ranks the two */
        }
        fork->within[side] = active & at_most(gaps, limits);
    }
    active = fork->within[0] | fork->within[1];
    fork->nearer = 2 * __builtin_popcount(active & at_most(fork->gaps[0], fork->gaps[1])) <
                   __builtin_popcount(active);
}

KERNEL void bound_boxes(const float *queries, const float *boxes, int64_t n_axes, uint32_t active,
                        const float *limits, fastid_fork *fork) {
    bound(1, queries, boxes, n_axes, active, limits, fork);
}

KERNEL void bound_balls(const float *queries, const float *balls, int64_t n_axes, uint32_t active,
                        const float *limits, fastid_fork *fork) {
    bound(0, queries, balls, n_axes, active, limits, fork);
}
