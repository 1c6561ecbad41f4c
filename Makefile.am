ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include -I$(srcdir)
AM_CFLAGS = -std=gnu11 -pthread $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes
AM_CXXFLAGS = -std=gnu++11 -pthread $(WARNINGS)

bin_PROGRAMS =
dist_man_MANS =
check_LTLIBRARIES =
check_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
noinst_PROGRAMS =
EXTRA_PROGRAMS =
CLEANFILES =
EXTRA_DIST = LICENSE CONTRIBUTING.md
TESTS =
# What tests/guest/run copies into the emulated machine's /job/tests.
guest_programs =
guest_files =

include_HEADERS = include/anypapi.h include/anypapi.hpp
pkginclude_HEADERS = \
	include/anypapi/base.h \
	include/anypapi/events.h \
	include/anypapi/machine.h \
	include/anypapi/metrics.h \
	include/anypapi/regions.h \
	include/anypapi/regions.hpp \
	include/anypapi/results.h \
	include/anypapi/sets.h

include lib/Makefile.inc
include lib/base/Makefile.inc
include lib/names/Makefile.inc
include backends/perf/Makefile.inc
include backends/papi/Makefile.inc
include backends/sim/Makefile.inc
include lib/set/Makefile.inc
include lib/query/Makefile.inc
include lib/metrics/Makefile.inc
include lib/report/Makefile.inc
include lib/regions/Makefile.inc
include lib/dropin/Makefile.inc
include simulator/Makefile.inc
include tools/Makefile.inc
include examples/Makefile.inc
include tests/Makefile.inc
include tests/command/Makefile.inc
include tests/dropin/Makefile.inc
include tests/regions/Makefile.inc
include tests/fuzz/Makefile.inc
include tests/hardware/Makefile.inc
include tests/sim/Makefile.inc
include bench/Makefile.inc
include packaging/Makefile.inc

# For scripts/check-layers.
.PHONY: product-objects
product-objects:
	@for object in $(lib_base_libbase_la_OBJECTS) $(lib_report_libreport_la_OBJECTS) \
	    $(lib_libcore_la_OBJECTS) $(lib_dropin_libdropin_la_OBJECTS) $(tools_anypapi_OBJECTS); do \
	    case $$object in \
	    *.lo) sed -n "s|^pic_object='\(.*\)'|$${object%/*}/\1|p" $$object || exit ;; \
	    *) echo $$object ;; \
	    esac; \
	done
