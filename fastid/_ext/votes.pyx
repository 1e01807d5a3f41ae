"""Smoothing by majority: each point takes the commonest value in its neighbourhood."""

from libc.stdint cimport int32_t
from libc.string cimport memcmp

from .job cimport allocate, allocate_zeros, run
from .kernels cimport ceil_div, prefetch


cdef enum:
    POINTS_PER_TASK = 512
    N_TALLIES = 4  # neighbours mostly agree, and one counter would wait on itself


cdef struct Election:
    const Edges* edges
    uint16_t* old
    uint16_t* new
    int32_t* tallies  # [thread][value][N_TALLIES], zero between points
    int64_t n_values


cdef void count_votes(void* context, int64_t task, int thread) noexcept nogil:
    cdef Election* election = <Election*>context
    cdef const Edges* edges = election.edges
    cdef int32_t* tallies = election.tallies + thread * election.n_values * N_TALLIES
    cdef const uint16_t* old = election.old
    cdef const int32_t* voters
    cdef int64_t i, place, value, low, high, count, most, winner = 0, n = edges.n_listed
    cdef int64_t end = min((task + 1) * POINTS_PER_TASK, edges.n_points)
    for place in range(task * POINTS_PER_TASK, end):
        voters = edges.lists + edges.order[place] * n
        for i in range(0, min(n, 128), 16):
            prefetch(edges.lists + edges.order[min(place + 4, end - 1)] * n + i)
        low, high, most = election.n_values, 0, 0
        for i in range(n):
            value = old[voters[i]]
            tallies[value * N_TALLIES + (i & (N_TALLIES - 1))] += 1
            low, high = min(low, value), max(high, value)
        for value in range(low, high + 1):
            count = 0
            for i in range(value * N_TALLIES, (value + 1) * N_TALLIES):
                count, tallies[i] = count + tallies[i], 0
            winner, most = (value if count > most else winner), max(count, most)
        election.new[edges.order[place]] = <uint16_t>winner


cdef uint16_t* vote(Job* job, const Edges* edges, uint16_t* values, int64_t n_votes) noexcept nogil:
    """All points change at once, and ties go to the lower value. Returns the last result."""
    cdef int64_t _round, point, n_values = 0, n_points = edges.n_points
    for point in range(0 if job.status else n_points):
        n_values = max(n_values, values[point] + 16)  # the excess keeps threads' lines apart
    cdef Election election = Election(
        edges, values, <uint16_t*>allocate(job, 2 * n_points),
        <int32_t*>allocate_zeros(job, 4 * N_TALLIES * n_values * job.n_threads), n_values)
    for _round in range(n_votes):
        run(job, count_votes, &election, ceil_div(n_points, POINTS_PER_TASK),
            3.0 * n_points * edges.n_listed)
        if job.status or memcmp(election.old, election.new, 2 * n_points) == 0:
            break
        election.old, election.new = election.new, election.old
    return election.old
