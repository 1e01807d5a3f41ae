"""Boruvka's minimum spanning tree of a subsample, read off the whole set's lists of neighbours.

In a round, each component whose shortest edge is certain joins the one that it leads to.
"""

from libc.math cimport INFINITY, log, pow

from .job cimport allocate


cdef void start_forest(Job* job, Forest* forest, int64_t n_points) noexcept nogil:
    cdef int32_t* numbers = <int32_t*>allocate(job, 7 * 4 * n_points)
    cdef double* values = <double*>allocate(job, 4 * 8 * n_points)
    if job.status:
        return
    forest[0] = Forest(
        labels=numbers, cursors=numbers + n_points, members=numbers + 2 * n_points,
        roots=numbers + 3 * n_points, parents=numbers + 4 * n_points, sizes=numbers + 5 * n_points,
        targets=numbers + 6 * n_points, clear=values, shortest=values + n_points,
        unseen=values + 2 * n_points, edges=values + 3 * n_points, n_members=0, n_roots=0,
        n_edges=0)


cdef void plant(
    Forest* forest, const Links* links, const Draws* draws, int64_t draw
) noexcept nogil:
    """Makes each point that was drawn a component."""
    cdef const uint8_t* bits = draws.bits + draw * ((links.n_points + 7) // 8)
    cdef int32_t point, number, drawn
    cdef int64_t count = 0
    for point in range(links.n_points):
        number = point if links.numbers == NULL else links.numbers[point]
        drawn = bits[number >> 3] >> (number & 7) & 1
        forest.labels[point] = point | (drawn - 1)
        forest.parents[point], forest.sizes[point] = point, 1
        forest.cursors[point], forest.clear[point] = 0, 0
        forest.members[count] = forest.roots[count] = point
        count += drawn
    forest.n_members, forest.n_roots, forest.n_edges = count, count, 0


cdef int64_t follow_links(Forest* forest, const Links* links) noexcept nogil:
    """Finds each component's shortest link. Returns how many could have a shorter edge."""
    cdef const int32_t* labels = forest.labels
    cdef int64_t i, entry, n_unsure = 0, n = links.n_points
    cdef int32_t point, own, other, rank, depth = <int32_t>links.depth
    cdef double shortest
    for i in range(forest.n_roots):
        forest.shortest[forest.roots[i]] = forest.unseen[forest.roots[i]] = INFINITY
    for i in range(forest.n_members):
        point = forest.members[i]
        own, rank = labels[point], forest.cursors[point]
        shortest, entry = forest.shortest[own], rank * n + point
        while rank < depth and links.lengths[entry] < shortest:
            other = labels[links.others[entry]]
            if (other >= 0) & (other != own):
                forest.shortest[own], forest.targets[own] = links.lengths[entry], other
                break
            rank, entry = rank + 1, entry + n
        forest.cursors[point] = rank
        if rank == depth:
            forest.clear[point] = max(forest.clear[point], links.lengths[entry - n])
            forest.unseen[own] = min(forest.unseen[own], forest.clear[point])
    for i in range(forest.n_roots):
        n_unsure += forest.unseen[forest.roots[i]] < forest.shortest[forest.roots[i]]
    return n_unsure


cdef inline int32_t find_root(int32_t* parents, int32_t component) noexcept nogil:
    while parents[component] != component:
        parents[component] = parents[parents[component]]
        component = parents[component]
    return component


cdef void join_components(Forest* forest) noexcept nogil:
    """Edges that tie could close a ring, but then any one of them may be the one left out."""
    cdef int64_t i, count = 0
    cdef int32_t own, small, large
    for i in range(forest.n_roots):
        own = forest.roots[i]
        if forest.unseen[own] < forest.shortest[own]:
            continue
        small = find_root(forest.parents, own)
        large = find_root(forest.parents, forest.targets[own])
        if small == large:
            continue
        if forest.sizes[small] > forest.sizes[large]:
            small, large = large, small
        forest.parents[small] = large
        forest.sizes[large] += forest.sizes[small]
        forest.edges[forest.n_edges] = forest.shortest[own]
        forest.n_edges += 1
    for i in range(forest.n_roots):
        own = forest.roots[i]
        forest.parents[own] = find_root(forest.parents, own)
        forest.roots[count] = own
        count += forest.parents[own] == own
    forest.n_roots = count
    for i in range(forest.n_members):
        forest.labels[forest.members[i]] = forest.parents[forest.labels[forest.members[i]]]


cdef void sum_edges(
    const Forest* forest, const Draws* draws, double unit, double* logs
) noexcept nogil:
    """The logarithm of the sum of each power of the edges times `unit`. It cannot overflow."""
    cdef int64_t i, edge
    cdef double power, share, total, longest = 0
    for edge in range(forest.n_edges):
        longest = max(longest, forest.edges[edge])
    for i in range(draws.n_powers):
        power, total = draws.powers[i], 0
        for edge in range(forest.n_edges):
            share = forest.edges[edge] / longest
            total += share if power == 1 else share * share if power == 2 else pow(share, power)
        logs[i] = log(total) + power * (log(longest) + log(unit))
