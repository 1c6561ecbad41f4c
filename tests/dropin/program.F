! Compiled once for each of the three include files.
#ifdef FPAPI
#include "fpapi.h"
#endif
      program counting
      implicit none
#ifndef FPAPI
#include HEADER
#endif
      integer set, code, check, kind, cores, i
      integer*8 values(1)
      character*40 name
      real, allocatable :: memory(:)

      check = PAPI_VER_CURRENT
      call PAPIF_library_init(check)
      if (check .ne. PAPI_VER_CURRENT) stop 1
      call PAPIF_event_code_to_name(PAPI_L1_DCM, name, check)
      if (name .ne. 'PAPI_L1_DCM') stop 2
      name = 'perf::PAGE-FAULTS'
      call PAPIF_event_name_to_code(name, code, check)
      set = PAPI_NULL
      call PAPIF_create_eventset(set, check)
      call PAPIF_add_event(set, code, check)
      call PAPIF_add_named_event(set, name, check)
      if (check .ne. PAPI_ECNFLCT) stop 3
      call PAPIF_start(set, check)
      allocate(memory(10000000))
      memory = 1
      call PAPIF_stop(set, values, check)
      if (check .ne. PAPI_OK .or. values(1) .lt. 10) stop 4
      call PAPIF_enum_dev_type(PAPI_DEV_TYPE_ENUM__CPU, kind, check)
      i = PAPI_DEV_ATTR__CPU_UINT_CORE_COUNT
      call PAPIF_get_dev_attr(kind, 0, i, cores, name, check)
      if (check .ne. PAPI_OK .or. cores .lt. 1) stop 5
      call PAPIF_shutdown()
      print *, 'counted', sum(memory(1:2))
      deallocate(memory)
      end
