# `make bench` measures this machine, and then the emulated one that has a PMU.
cost_sources = bench/cost.c bench/measure.h bench/subject.h
bench_programs = bench/cost_bare bench/cost_unified bench/cost_dropin bench/scale
EXTRA_PROGRAMS += bench/cost_bare bench/cost_unified bench/cost_dropin bench/cost_papi bench/scale
if HAVE_PAPI
bench_programs += bench/cost_papi
endif

bench_cost_bare_SOURCES = $(cost_sources) bench/subject_bare.c
bench_cost_bare_LDADD = lib/libanypapi.la -lpfm
bench_cost_unified_SOURCES = $(cost_sources) bench/subject_unified.c
bench_cost_unified_LDADD = lib/libanypapi.la
bench_cost_papi_SOURCES = $(cost_sources) bench/subject_papi.c
bench_cost_papi_LDADD = -lpapi
bench_cost_dropin_SOURCES = $(cost_sources) bench/subject_papi.c
bench_cost_dropin_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/include/dropin
bench_cost_dropin_LDADD = $(dropin_library) -lpfm
bench_cost_dropin_LDFLAGS = -Wl,-rpath-link,papi/lib \
	-Wl,-rpath,$(abs_builddir)/papi/lib -Wl,-rpath,$(papidir)/lib
bench_cost_dropin_DEPENDENCIES = $(dropin_library)
bench_scale_LDADD = lib/libanypapi.la

guest_programs += $(bench_programs)
guest_files += bench/compare
CLEANFILES += $(bench_programs)
EXTRA_DIST += bench/compare

EXTRA_PROGRAMS += bench/definitions
CLEANFILES += bench/definitions
bench_definitions_SOURCES = bench/definitions.c bench/measure.h
bench_definitions_LDADD = lib/libanypapi.la

EXTRA_PROGRAMS += bench/sim
CLEANFILES += bench/sim
EXTRA_DIST += bench/sim.sh
bench_sim_LDADD = lib/libanypapi.la
bench_sim_LDFLAGS = -no-install

EXTRA_PROGRAMS += bench/growth
CLEANFILES += bench/growth
bench_growth_SOURCES = bench/growth.c bench/measure.h
bench_growth_CPPFLAGS = $(bench_cost_dropin_CPPFLAGS)
bench_growth_LDADD = $(bench_cost_dropin_LDADD)
bench_growth_LDFLAGS = $(bench_cost_dropin_LDFLAGS)
bench_growth_DEPENDENCIES = $(dropin_library)

peer_programs = bench/calls_dropin bench/calls_unified
if HAVE_PAPI
peer_programs += bench/calls_papi
endif
EXTRA_PROGRAMS += bench/calls_dropin bench/calls_papi bench/calls_unified
CLEANFILES += $(peer_programs)
EXTRA_DIST += bench/peers bench/peers.awk
bench_calls_papi_SOURCES = bench/calls_papi.c bench/rows.h bench/measure.h
bench_calls_papi_LDADD = -lpapi
# It has no run path, so that bench/peers can give it PAPI 7.2 in the drop-in's place.
bench_calls_dropin_SOURCES = $(bench_calls_papi_SOURCES)
bench_calls_dropin_CPPFLAGS = $(bench_cost_dropin_CPPFLAGS)
bench_calls_dropin_LDADD = $(bench_cost_dropin_LDADD)
bench_calls_dropin_LDFLAGS = -Wl,-rpath-link,papi/lib
bench_calls_dropin_DEPENDENCIES = $(dropin_library)
bench_calls_unified_SOURCES = bench/calls_unified.cpp bench/rows.h bench/measure.h
bench_calls_unified_LDADD = lib/libanypapi.la
bench_calls_unified_LDFLAGS = -no-install

.PHONY: bench bench-peers bench-here bench-definitions bench-growth bench-sim
bench: bench-here bench-definitions bench-growth
	$(MAKE) bench-peers
	$(MAKE) bench-regions
	$(MAKE) bench-sim
	$(srcdir)/tests/guest/run cost_bench.sh

bench-here: $(bench_programs)
	@$(srcdir)/bench/compare bench reads 30 \
	    perf::PAGE-FAULTS perf::MINOR-FAULTS perf::MAJOR-FAULTS perf::CONTEXT-SWITCHES
	@bench/scale

bench-peers: all $(peer_programs)
	@$(srcdir)/bench/peers

bench-definitions: bench/definitions
	@bench/definitions

bench-sim: all bench/sim
	@$(srcdir)/bench/sim.sh

bench-growth: bench/growth
	@ANYPAPI_BACKEND=perf bench/growth
