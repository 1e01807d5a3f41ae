from .job cimport Job
from .neighborhoods cimport Neighborhoods
from .spanning cimport Draws


cdef void find_tree_lengths(
    Job* job, const Neighborhoods* source, const Draws* draws, double* logs) noexcept nogil
