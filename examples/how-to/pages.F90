! An ordinary PAPI program, which counts the page faults of touching 1,000 pieces of 4 KB.
program pages
    implicit none
#include "f90papi.h"
    integer, allocatable, volatile :: memory(:, :)
    integer :: set = PAPI_NULL, result = PAPI_VER_CURRENT
    integer(8) :: counts(1)

    allocate(memory(1024, 0:1000))
    call PAPIF_library_init(result)
    call check()
    call PAPIF_create_eventset(set, result)
    call check()
    call PAPIF_add_named_event(set, 'perf::PAGE-FAULTS', result)
    call check()
    call PAPIF_start(set, result)
    call check()
    memory(1, 1:) = 1
    call PAPIF_stop(set, counts, result)
    call check()
    print '(a, i0)', 'perf::PAGE-FAULTS: ', counts(1)

contains

    subroutine check()
        if (result < PAPI_OK) error stop 'A call of PAPI failed. ANYPAPI_LOG=1 tells why.'
    end subroutine
end program
