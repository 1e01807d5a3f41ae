! Calls each function of the module, and saves what it gives for test_hosts.py to check.
program calls
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use fastid
    implicit none
    real(real64) :: x(5, 400), images(9, 7, 2), dimension, distances(3, 4)
    real(real64), allocatable :: local(:), inverse(:), direct(:), patches(:, :)
    logical, allocatable :: centers(:, :)
    integer(int64) :: indices(3, 4)
    type(fastid_estimate) :: estimate, graph
    type(fastid_index) :: index
    integer :: unit

    open (newunit=unit, file="given.bin", access="stream")
    read (unit) x, images
    close (unit)

    call expect(fastid_start(), FASTID_OK)
    call expect(fastid_mle(x(1:5:2, :), 10, dimension), FASTID_OK)
    call expect(fastid_mle_local(x, 10, estimate, local, n_threads=2), FASTID_OK)
    call expect(fastid_mle_curve(x, 30, inverse, direct), FASTID_OK)
    call expect(fastid_graph_length(x, 5, 1d0, graph), FASTID_OK)
    call expect(fastid_extract_patches(images, 3, patches, images(:, :, 1) > 0, centers=centers), 0)
    call expect(fastid_index_create(x, index), FASTID_OK)
    call expect(fastid_index_query(index, x(:, 1:4) + 0.1d0, distances, indices), FASTID_OK)

    open (newunit=unit, file="found.bin", access="stream")
    write (unit) dimension, estimate%dimension, estimate%standard_error, &
        real(estimate%n_duplicates, real64), local, inverse(10), direct, graph%dimension, patches, &
        merge(1d0, 0d0, centers), distances, real(indices, real64)
    close (unit)

    call expect(fastid_index_query(index, x(1:4, 1), distances(:, 1), indices(:, 1)), 2)
    call expect(fastid_index_query(index, x(:, 1:3), distances, indices), FASTID_BAD_ARGUMENT)
    call expect(fastid_extract_patches(images, 3, patches, images(2:, :, 1) > 0), 2)
    call expect(fastid_mle_curve(x, huge(1), inverse, direct), FASTID_TOO_FEW_ROWS)
    call fastid_index_free(index)
    call fastid_index_free(index)
    call expect(fastid_index_query(index, x(:, 1), distances(:, 1), indices(:, 1)), 2)
    print "(a)", trim(fastid_strerror(FASTID_NO_MEMORY))

contains

    subroutine expect(status, wanted)
        integer, intent(in) :: status, wanted
        if (status /= wanted) error stop "an unexpected status"
    end subroutine

end program
