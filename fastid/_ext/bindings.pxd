from .job cimport Job
from .rows cimport Rows
from .store cimport Index


cdef class Call:
    cdef Job job
    cdef object progress
    cdef object interruption

    cdef check(self)


cdef class Points:
    cdef Index index
    cdef Call owner  # of the memory
    cdef object array
    cdef object metric


cpdef require_memory(double size)
cdef void* address(array) except NULL
cdef Rows describe(array)
