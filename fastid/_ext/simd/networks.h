/* Sorting networks that run down the rows of keys[row * 32 + lane], all lanes at once. */

#define RUN FASTID_RUN

INLINE void order_pair(floats *low, floats *high) {
    floats least = lesser_key(*low, *high);
    *high = greater_key(*low, *high);
    *low = least;
}

/* Sorts a run that rises and then falls. */
INLINE void sort_bitonic(floats *run) {
    UNROLL for (int shift = 3; shift >= 0; shift--)
        UNROLL for (int i = 0; i < RUN; i++)
            if (!(i >> shift & 1)) order_pair(run + i, run + i + (1 << shift));
}

/* Green's network of 60 comparisons, whose first 32 are those of the bitonic sort. */
INLINE void sort_run(floats *run) {
    static const uint8_t pairs[28][2] = {
        {5, 10}, {6, 9},  {3, 12}, {13, 14}, {7, 11},  {1, 2},   {4, 8},
        {1, 4},  {7, 13}, {2, 8},  {11, 14}, {5, 6},   {9, 10},  {2, 4},
        {11, 13}, {3, 8}, {7, 12}, {6, 8},   {10, 12}, {3, 5},   {7, 9},
        {3, 4},  {5, 6},  {7, 8},  {9, 10},  {11, 12}, {6, 7},   {8, 9}};
    sort_bitonic(run);
    _Pragma("GCC unroll 28") for (int i = 0; i < 28; i++)
        order_pair(run + pairs[i][0], run + pairs[i][1]);
}

#define KEY(run, i) FLOATS(keys + ((run) * RUN + (i)) * TILE)

/* Merges a sorted run with a stored one, and keeps the lesser half. The greater half
 * is stored after that one, if wanted. */
INLINE void merge_run(floats *run, float *keys, int64_t stored, const int keep_greater) {
    floats low[RUN];
    UNROLL for (int i = 0; i < RUN; i++) {
        low[i] = KEY(stored, i);
        order_pair(low + i, run + RUN - 1 - i);
    }
    if (keep_greater) {
        sort_bitonic(run);
        UNROLL for (int i = 0; i < RUN; i++) KEY(stored + 1, i) = run[i];
    }
    sort_bitonic(low);
    UNROLL for (int i = 0; i < RUN; i++) run[i] = low[i];
}

/* Leaves each lane's least keys, in order, in its first `n_runs_kept` runs of rows. */
KERNEL void sort_lanes(float *keys, int64_t n_runs, int64_t n_runs_kept, int64_t n_lanes) {
    for (int64_t lane = 0; lane < n_lanes; lane += LANES, keys += LANES) {
        for (int64_t next = 0; next < n_runs; next++) {
            floats run[RUN];
            int64_t place = next < n_runs_kept ? next : n_runs_kept - 1;
            UNROLL for (int i = 0; i < RUN; i++) run[i] = KEY(next, i);
            sort_run(run);
            if (next >= n_runs_kept) merge_run(run, keys, place, 0);
            while (place--) merge_run(run, keys, place, 1);
            UNROLL for (int i = 0; i < RUN; i++) KEY(0, i) = run[i];
        }
    }
}

/* Adds to each row's total its first `n_lanes` keys, or their square roots. */
KERNEL void add_keys(const float *keys, int64_t n_rows, int64_t n_lanes, int rooted,
                     double *totals) {
    for (int64_t row = 0; row < n_rows; row++) {
        floats sum = {0};
        for (int32_t lane = 0; lane < n_lanes; lane += LANES) {
            floats terms = FLOATS(keys + row * TILE + lane);
            if (rooted) UNROLL for (int i = 0; i < LANES; i++) terms[i] = sqrtf(terms[i]);
            sum += (floats)((ints)terms & (INTS(lane_numbers) + lane < (int32_t)n_lanes));
        }
        totals[row] += sum_of_lanes(sum);
    }
}
