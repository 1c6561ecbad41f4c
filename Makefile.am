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
EXTRA_DIST = LICENSE
TESTS =
# What tests/guest/run copies into the emulated machine's /job/tests.
guest_programs =
guest_files =

include_HEADERS = include/anypapi.h include/anypapi.hpp
pkginclude_HEADERS = \
	include/anypapi/base.h \
	include/anypapi/events.h \
	include/anypapi/machine.h \
	include/anypapi/sets.h

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = anypapi.pc

include lib/Makefile.inc
include lib/regions/Makefile.inc
include lib/dropin/Makefile.inc
include tools/Makefile.inc
include examples/Makefile.inc
include tests/Makefile.inc
include tests/command/Makefile.inc
include tests/dropin/Makefile.inc
include tests/regions/Makefile.inc
include bench/Makefile.inc
include release.mk
