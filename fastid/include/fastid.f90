! fastid for Fortran 2008. Build with:
!     gfortran $(fastid config --fortran) use.f90 $(fastid config --libs)
!
! Samples are columns, as x(n_features, n_samples), and indices count from 1. Each function returns
! a status, which is 0 on success. fastid.h and docs/embedding.md document the arguments.
module fastid
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: fastid_start, fastid_strerror, fastid_mle, fastid_mle_local, fastid_mle_curve, &
        fastid_graph_length, fastid_extract_patches, fastid_index_create, fastid_index_query, &
        fastid_index_free

    integer, parameter, public :: &
        FASTID_OK = 0, &
        FASTID_NOT_STARTED = 1, &
        FASTID_BAD_ARGUMENT = 2, &
        FASTID_BAD_K = 3, &
        FASTID_TOO_LARGE = 4, &
        FASTID_TOO_FEW_ROWS = 5, &
        FASTID_NOT_FINITE = 6, &
        FASTID_NO_DIMENSION = 7, &
        FASTID_RANGE_TOO_WIDE = 8, &
        FASTID_NO_MEMORY = 9, &
        FASTID_NO_ROOM = 10

    integer, parameter :: dp = c_double, i8 = c_int64_t

    type, bind(c), public :: fastid_estimate
        real(dp) :: dimension, standard_error, tied_share
        integer(i8) :: n_samples, n_duplicates, n_invalid
    end type

    type, public :: fastid_index
        private
        type(c_ptr) :: handle = c_null_ptr
    end type

    interface fastid_index_query
        module procedure query_one, query_many
    end interface

    interface
        integer(c_int) function fastid_start() bind(c)
            import
        end function
        type(c_ptr) function c_strerror(status) bind(c, name="fastid_strerror")
            import
            integer(c_int), value :: status
        end function
        integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
            import
            type(c_ptr), value :: text
        end function
        integer(c_int) function c_mle_local(x, n_samples, n_features, k, n_threads, estimate, &
                local) bind(c, name="fastid_mle_local")
            import
            real(dp), intent(in) :: x(*)
            integer(i8), value :: n_samples, n_features, k
            integer(c_int), value :: n_threads
            type(fastid_estimate), intent(out) :: estimate
            type(c_ptr), value :: local
        end function
        integer(c_int) function c_mle_curve(x, n_samples, n_features, k_max, n_threads, inverse, &
                direct) bind(c, name="fastid_mle_curve")
            import
            real(dp), intent(in) :: x(*)
            integer(i8), value :: n_samples, n_features, k_max
            integer(c_int), value :: n_threads
            real(dp), intent(out) :: inverse(*), direct(*)
        end function
        integer(c_int) function c_graph_length(x, n_samples, n_features, k, gamma, n_threads, &
                estimate) bind(c, name="fastid_graph_length")
            import
            real(dp), intent(in) :: x(*)
            integer(i8), value :: n_samples, n_features, k
            real(dp), value :: gamma
            integer(c_int), value :: n_threads
            type(fastid_estimate), intent(out) :: estimate
        end function
        integer(c_int) function c_extract_patches(images, n_images, height, width, mask, side, &
                stride, n_threads, capacity, patches, centers, n_patches) &
                bind(c, name="fastid_extract_patches")
            import
            real(dp), intent(in) :: images(*)
            integer(i8), value :: n_images, height, width, side, stride, capacity
            integer(c_int8_t), intent(in) :: mask(*)
            integer(c_int), value :: n_threads
            type(c_ptr), value :: patches
            integer(c_int8_t), intent(out) :: centers(*)
            integer(i8), intent(out) :: n_patches
        end function
        integer(c_int) function c_index_create(x, n_samples, n_features, n_threads, handle) &
                bind(c, name="fastid_index_create")
            import
            real(dp), intent(in) :: x(*)
            integer(i8), value :: n_samples, n_features
            integer(c_int), value :: n_threads
            type(c_ptr), intent(out) :: handle
        end function
        integer(c_int) function c_index_query(handle, queries, n_queries, n_features, k, &
                n_threads, distances, indices) bind(c, name="fastid_index_query")
            import
            type(c_ptr), value :: handle
            real(dp), intent(in) :: queries(*)
            integer(i8), value :: n_queries, n_features, k
            integer(c_int), value :: n_threads
            real(dp), intent(out) :: distances(*)
            integer(i8), intent(out) :: indices(*)
        end function
        subroutine c_index_free(handle) bind(c, name="fastid_index_free")
            import
            type(c_ptr), value :: handle
        end subroutine
    end interface

contains

    integer(c_int) function threads(n_threads)
        integer, intent(in), optional :: n_threads
        threads = 0
        if (present(n_threads)) threads = int(n_threads, c_int)
    end function

    ! The length is fixed, as some compilers share a deferred one between threads. Trim it.
    character(len=512) function fastid_strerror(status) result(text)
        integer, intent(in) :: status
        character(kind=c_char), pointer :: letters(:)
        type(c_ptr) :: address
        integer :: i
        address = c_strerror(int(status, c_int))
        call c_f_pointer(address, letters, [c_strlen(address)])
        text = ""
        do i = 1, min(size(letters), len(text))
            text(i:i) = letters(i)
        end do
    end function

    integer function fastid_mle(x, k, dimension) result(status)
        real(dp), intent(in), contiguous :: x(:, :)
        integer, intent(in) :: k
        real(dp), intent(out) :: dimension
        type(fastid_estimate) :: estimate
        status = fastid_mle_local(x, k, estimate)
        if (status == FASTID_OK) dimension = estimate%dimension
    end function

    integer function fastid_mle_local(x, k, estimate, local, n_threads) result(status)
        real(dp), intent(in), contiguous :: x(:, :)
        integer, intent(in) :: k
        type(fastid_estimate), intent(out) :: estimate
        real(dp), intent(out), allocatable, target, optional :: local(:)
        integer, intent(in), optional :: n_threads
        type(c_ptr) :: address
        address = c_null_ptr
        if (present(local) .and. size(x) > 0) then
            allocate (local(size(x, 2, i8)), stat=status)
            if (out_of_memory(status)) return
            address = c_loc(local)
        end if
        status = c_mle_local(x, size(x, 2, i8), size(x, 1, i8), int(k, i8), threads(n_threads), &
            estimate, address)
    end function

    ! Both arrays run from 3 to k_max.
    integer function fastid_mle_curve(x, k_max, inverse, direct, n_threads) result(status)
        real(dp), intent(in), contiguous :: x(:, :)
        integer, intent(in) :: k_max
        real(dp), intent(out), allocatable :: inverse(:), direct(:)
        integer, intent(in), optional :: n_threads
        integer(i8) :: last
        last = max(min(int(k_max, i8), size(x, 2, i8)), 3_i8)
        allocate (inverse(3:last), direct(3:last), stat=status)
        if (out_of_memory(status)) return
        status = c_mle_curve(x, size(x, 2, i8), size(x, 1, i8), int(k_max, i8), &
            threads(n_threads), inverse, direct)
    end function

    integer function fastid_graph_length(x, k, gamma, estimate, n_threads) result(status)
        real(dp), intent(in), contiguous :: x(:, :)
        integer, intent(in) :: k
        real(dp), intent(in) :: gamma
        type(fastid_estimate), intent(out) :: estimate
        integer, intent(in), optional :: n_threads
        status = c_graph_length(x, size(x, 2, i8), size(x, 1, i8), int(k, i8), gamma, &
            threads(n_threads), estimate)
    end function

    ! images(nx, ny, n_images) gives patches(side * side * n_images, n_patches). Their order is that
    ! of the true elements of centers(nx, ny), so `unpack` puts a value for each back on the image.
    integer function fastid_extract_patches(images, side, patches, mask, stride, centers, &
            n_threads) result(status)
        real(dp), intent(in), contiguous :: images(:, :, :)
        integer, intent(in) :: side
        real(dp), intent(out), allocatable, target :: patches(:, :)
        logical, intent(in), optional :: mask(:, :)
        integer, intent(in), optional :: stride, n_threads
        logical, intent(out), allocatable, optional :: centers(:, :)
        integer(c_int8_t), allocatable :: wanted(:, :), taken(:, :)
        integer(i8) :: n(3), step, n_patches
        n = shape(images, i8)
        step = 1
        if (present(stride)) step = stride
        allocate (wanted(n(1), n(2)), taken(n(1), n(2)), source=1_c_int8_t, stat=status)
        if (out_of_memory(status)) return
        if (present(mask)) then
            status = FASTID_BAD_ARGUMENT
            if (any(shape(mask, i8) /= n(1:2))) return
            where (.not. mask) wanted = 0
        end if
        status = extract(0_i8, c_null_ptr)
        if (status /= FASTID_OK) return
        allocate (patches(n(3) * side * side, n_patches), stat=status)
        if (out_of_memory(status)) return
        if (n_patches > 0) status = extract(size(patches, 2, i8), c_loc(patches))
        if (present(centers)) centers = taken /= 0
    contains
        integer function extract(capacity, address)
            integer(i8), intent(in) :: capacity
            type(c_ptr), intent(in) :: address
            extract = c_extract_patches(images, n(3), n(2), n(1), wanted, int(side, i8), step, &
                threads(n_threads), capacity, address, taken, n_patches)
        end function
    end function

    integer function fastid_index_create(x, index, n_threads) result(status)
        real(dp), intent(in), contiguous :: x(:, :)
        type(fastid_index), intent(out) :: index
        integer, intent(in), optional :: n_threads
        status = c_index_create(x, size(x, 2, i8), size(x, 1, i8), threads(n_threads), index%handle)
    end function

    ! k is the size of `distances` and of `indices`.
    integer function query_one(index, query, distances, indices) result(status)
        type(fastid_index), intent(in) :: index
        real(dp), intent(in), contiguous :: query(:)
        real(dp), intent(out), contiguous :: distances(:)
        integer(i8), intent(out), contiguous :: indices(:)
        status = FASTID_BAD_ARGUMENT
        if (size(distances) /= size(indices)) return
        status = c_index_query(index%handle, query, 1_i8, size(query, 1, i8), &
            size(indices, 1, i8), 1_c_int, distances, indices)
        if (status == FASTID_OK) indices = indices + 1
    end function

    ! queries(n_features, n_queries) gives distances(k, n_queries) and indices(k, n_queries).
    integer function query_many(index, queries, distances, indices, n_threads) result(status)
        type(fastid_index), intent(in) :: index
        real(dp), intent(in), contiguous :: queries(:, :)
        real(dp), intent(out), contiguous :: distances(:, :)
        integer(i8), intent(out), contiguous :: indices(:, :)
        integer, intent(in), optional :: n_threads
        status = FASTID_BAD_ARGUMENT
        if (any(shape(distances) /= shape(indices)) .or. size(indices, 2) /= size(queries, 2)) return
        status = c_index_query(index%handle, queries, size(queries, 2, i8), size(queries, 1, i8), &
            size(indices, 1, i8), threads(n_threads), distances, indices)
        if (status == FASTID_OK) indices = indices + 1
    end function

    subroutine fastid_index_free(index)
        type(fastid_index), intent(inout) :: index
        call c_index_free(index%handle)
        index%handle = c_null_ptr
    end subroutine

    ! Turns the `stat` of an allocation into a status.
    logical function out_of_memory(status)
        integer, intent(inout) :: status
        out_of_memory = status /= 0
        if (out_of_memory) status = FASTID_NO_MEMORY
    end function

end module
