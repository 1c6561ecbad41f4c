example_programs = examples/attach_threads examples/cache_misses examples/two_reads \
	examples/worker_threads
examples_attach_threads_LDADD = lib/libanypapi.la
examples_cache_misses_LDADD = lib/libanypapi.la
examples_two_reads_LDADD = lib/libanypapi.la
examples_worker_threads_LDADD = lib/libanypapi.la

if HAVE_CXX
example_programs += examples/pinned_scope
examples_pinned_scope_SOURCES = examples/pinned_scope.cpp
examples_pinned_scope_LDADD = lib/libanypapi.la
endif

noinst_PROGRAMS += $(example_programs)

noinst_PROGRAMS += examples/walk_memory
examples_walk_memory_LDADD = lib/libanypapi.la

EXTRA_DIST += examples/benchmarks/CMakeLists.txt examples/benchmarks/benchmarks.c \
	examples/benchmarks/compare.sh examples/benchmarks/workflow.yml

# The how-to pages build these, and tests/release/how_to_test.sh follows those pages.
EXTRA_DIST += examples/how-to/loop.c examples/how-to/pages.F90 examples/how-to/pages.c \
	examples/how-to/pages.py examples/how-to/ranks.c examples/how-to/team.c examples/how-to/touch.h
