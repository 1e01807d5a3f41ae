! The start of an inversion: checks the model against the data, then looks up starting guesses.
!
!     gfortran -fopenmp $(fastid config --fortran) inversion.F90 $(fastid config --libs) && ./a.out
!
! Under MPI, build with mpif90 and -DUSE_MPI. The ranks then share out the pixels.
program inversion
    use, intrinsic :: iso_fortran_env, only: error_unit, int64, real64
#ifdef USE_MPI
    use mpi
#endif
    use fastid
    implicit none
    integer, parameter :: n_parameters = 3, n_wavelengths = 40, n_models = 5000, n_pixels = 2000
    real(real64), allocatable :: models(:, :), observed(:, :), lines(:, :), truths(:, :), guesses(:, :)
    real(real64) :: distance(1), misses
    integer(int64) :: best(1)
    type(fastid_estimate) :: estimate
    type(fastid_index) :: database
    integer :: i, rank = 0, n_ranks = 1

#ifdef USE_MPI
    integer :: provided, error
    call mpi_init_thread(MPI_THREAD_FUNNELED, provided, error)
    call mpi_comm_rank(MPI_COMM_WORLD, rank, error)
    call mpi_comm_size(MPI_COMM_WORLD, n_ranks, error)
#endif

    allocate (models(n_wavelengths, n_models), observed(n_wavelengths, n_pixels))
    allocate (lines(n_parameters, n_models), truths(n_parameters, n_pixels))
    allocate (guesses(n_parameters, n_pixels))
    do i = 1, n_models
        lines(:, i) = random_line()
        models(:, i) = profile(lines(:, i))
    end do
    do i = 1, n_pixels
        truths(:, i) = random_line()
        observed(:, i) = profile(truths(:, i))
    end do

    if (rank == 0) then
        call check(fastid_mle_local(observed, 20, estimate))
        print "(a, f0.12)", "dimension ", estimate%dimension
        if (n_parameters > nint(estimate%dimension + 2 * estimate%standard_error)) then
            print "(a)", "the model has more parameters than the data hold"
        else
            print "(a)", "the data can constrain the model"
        end if
    end if

    call check(fastid_index_create(models, database))
    misses = 0
    !$omp parallel do private(distance, best) reduction(+:misses)
    do i = 1 + rank, n_pixels, n_ranks
        call check(fastid_index_query(database, observed(:, i), distance, best))
        guesses(:, i) = lines(:, best(1))
        ! A real code would start its fit here.
        misses = misses + sum(abs(guesses(:, i) - truths(:, i)))
    end do
    call fastid_index_free(database)

#ifdef USE_MPI
    call mpi_allreduce(MPI_IN_PLACE, misses, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
    call mpi_finalize(error)
#endif
    if (rank == 0) print "(a, f14.12)", "mean error of the guesses ", misses / size(guesses)

contains

    ! Depth, shift and width.
    function random_line() result(line)
        real(real64) :: line(n_parameters)
        integer(int64), save :: state = 1
        integer :: j
        do j = 1, n_parameters
            state = mod(state * 48271, 2147483647_int64)
            line(j) = state / 2147483647d0
        end do
        line = [0.2d0, -0.5d0, 0.4d0] + [0.6d0, 1d0, 0.4d0] * line
    end function

    pure function profile(line)
        real(real64), intent(in) :: line(n_parameters)
        real(real64) :: profile(n_wavelengths)
        integer :: j
        profile = ([(0.1d0 * j - 2, j=0, n_wavelengths - 1)] - line(2)) / line(3)
        profile = 1 - line(1) * exp(-profile**2)
    end function

    subroutine check(status)
        integer, intent(in) :: status
        if (status == FASTID_OK) return
        write (error_unit, "(a)") trim(fastid_strerror(status))
        error stop
    end subroutine

end program
