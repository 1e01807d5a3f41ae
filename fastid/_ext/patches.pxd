from libc.stdint cimport int64_t, uint8_t

from .job cimport Job


cdef struct Patches:
    const void** images  # C-ordered, all float32 or all float64
    int64_t n_images
    bint single
    int64_t height
    int64_t width
    const uint8_t* mask  # the centres wanted; NULL for all
    int64_t size  # odd
    int64_t stride
    uint8_t* centres  # [height][width]: set where a patch is taken
    int64_t* starts  # for each line of pixels, the number of patches before it


cdef int64_t find_centres(Job* job, Patches* patches) noexcept nogil
cdef void gather_patches(Job* job, const Patches* patches, void* out) noexcept nogil
