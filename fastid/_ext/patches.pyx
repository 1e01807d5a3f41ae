"""Square patches of co-aligned images, as rows."""

from libc.string cimport memcmp, memcpy, memset

from .job cimport allocate, run, size_job
from .kernels cimport ceil_div


cdef enum:
    LINES_PER_TASK = 16

ctypedef fused real:
    float
    double


cdef struct Gathering:
    const Patches* patches
    uint8_t* gaps  # a line for each thread
    char* out


cdef inline void note_gaps(const real* line, int64_t width, uint8_t* gaps) noexcept nogil:
    cdef int64_t x
    for x in range(width):
        gaps[x] = gaps[x] if line[x] - line[x] == 0 else 1


cdef int64_t mark_line(const Patches* patches, int64_t y, uint8_t* gaps) noexcept nogil:
    cdef int64_t x, i, line, n_gaps = 0, count = 0, half = patches.size // 2, width = patches.width
    cdef uint8_t* centres = patches.centres + y * width
    if patches.mask == NULL:
        memset(centres, 1, width)
    else:
        memcpy(centres, patches.mask + y * width, width)
    if memcmp(centres, centres + 1, width - 1) == 0 and not centres[0]:
        return 0
    memset(gaps, 0, width)
    for i in range(patches.n_images):
        for line in range(y - half, y + half + 1):
            if patches.single:
                note_gaps(<const float*>patches.images[i] + line * width, width, gaps)
            else:
                note_gaps(<const double*>patches.images[i] + line * width, width, gaps)
    for x in range(2 * half):
        n_gaps += gaps[x]
    i = 0
    for x in range(half, width - half):
        n_gaps += gaps[x + half]
        centres[x] = (centres[x] != 0) & (n_gaps == 0) & (i == 0)
        count += centres[x]
        n_gaps -= gaps[x - half]
        i = 0 if i + 1 == patches.stride else i + 1
    memset(centres, 0, half)
    memset(centres + width - half, 0, half)
    return count


cdef void mark_lines(void* context, int64_t task, int thread) noexcept nogil:
    cdef Gathering* gathering = <Gathering*>context
    cdef const Patches* patches = gathering.patches
    cdef uint8_t* gaps = gathering.gaps + thread * (patches.width + 64)
    cdef int64_t y, half = patches.size // 2
    for y in range(task * LINES_PER_TASK, min((task + 1) * LINES_PER_TASK, patches.height)):
        if (half <= y < patches.height - half and (y - half) % patches.stride == 0
                and patches.size <= patches.width):
            patches.starts[y] = mark_line(patches, y, gaps)
        else:
            patches.starts[y] = 0
            memset(patches.centres + y * patches.width, 0, patches.width)


cdef int64_t find_centres(Job* job, Patches* patches) noexcept nogil:
    """Fills `centres`, makes `starts` and returns the number of patches."""
    cdef int64_t y, count = 0
    cdef double cycles = <double>patches.height * patches.width * patches.size * patches.n_images
    size_job(job, <int64_t>(cycles / 500), 0, 0)
    cdef Gathering gathering = Gathering(
        patches, <uint8_t*>allocate(job, job.n_threads * (patches.width + 64)), NULL)
    patches.starts = <int64_t*>allocate(job, 8 * (patches.height + 1))
    run(job, mark_lines, &gathering, ceil_div(patches.height, LINES_PER_TASK), cycles)
    if job.status:
        return 0
    for y in range(patches.height):
        patches.starts[y], count = count, count + patches.starts[y]
    patches.starts[patches.height] = count
    return count


cdef inline void copy_line(
    const Patches* patches, int64_t y, int64_t size, int64_t item_size, char* out
) noexcept nogil:
    cdef int64_t x, i, line, width = patches.width, n_images = patches.n_images
    cdef const uint8_t* centres = patches.centres + y * width
    cdef const char* corner
    for x in range(width):
        if not centres[x]:
            continue
        for i in range(n_images):
            corner = <const char*>patches.images[i] + (
                (y - size // 2) * width + x - size // 2) * item_size
            for line in range(size):
                memcpy(out, corner + line * width * item_size, size * item_size)
                out += size * item_size


cdef inline void copy_sized(
    const Patches* patches, int64_t y, int64_t item_size, char* out
) noexcept nogil:
    """With the common sizes as constants, a copy is a move or two rather than a call."""
    if patches.size == 1:
        copy_line(patches, y, 1, item_size, out)
    elif patches.size == 3:
        copy_line(patches, y, 3, item_size, out)
    elif patches.size == 5:
        copy_line(patches, y, 5, item_size, out)
    elif patches.size == 7:
        copy_line(patches, y, 7, item_size, out)
    else:
        copy_line(patches, y, patches.size, item_size, out)


cdef void copy_lines(void* context, int64_t task, int thread) noexcept nogil:
    cdef Gathering* gathering = <Gathering*>context
    cdef const Patches* patches = gathering.patches
    cdef int64_t y, n_columns = patches.n_images * patches.size * patches.size
    for y in range(task * LINES_PER_TASK, min((task + 1) * LINES_PER_TASK, patches.height)):
        if patches.starts[y] == patches.starts[y + 1]:
            continue
        if patches.single:
            copy_sized(patches, y, 4, gathering.out + patches.starts[y] * n_columns * 4)
        else:
            copy_sized(patches, y, 8, gathering.out + patches.starts[y] * n_columns * 8)


cdef void gather_patches(Job* job, const Patches* patches, void* out) noexcept nogil:
    """After find_centres: fills [patch][image][line][pixel], in the images' type."""
    cdef Gathering gathering = Gathering(patches, NULL, <char*>out)
    run(job, copy_lines, &gathering, ceil_div(patches.height, LINES_PER_TASK),
        2.0 * patches.starts[patches.height] * patches.n_images * patches.size ** 2)
