region_scripts = tests/regions/missing_work_test.sh tests/regions/suite_test.sh \
	tests/regions/endings_test.sh \
	tests/regions/exit_test.sh tests/regions/gate_test.sh tests/regions/habits_test.sh \
	tests/regions/hl_test.sh tests/regions/parallel_test.sh tests/regions/report_test.sh
TESTS += $(region_scripts)
EXTRA_DIST += $(region_scripts) tests/regions/common.bash tests/regions/version1.json \
	tests/regions/marking.h tests/regions/released bench/regions.sh bench/google_suite.cpp \
	bench/google_suite.sh

check_PROGRAMS += tests/regions/marks tests/regions/marks_hl tests/regions/habits \
	tests/regions/habits_hl bench/regions
guest_programs += tests/regions/marks tests/regions/marks_hl bench/regions

with_dropin_cppflags = $(AM_CPPFLAGS) -DWITH_PAPI -I$(srcdir)/include/dropin
with_dropin_libraries = lib/dropin/libdropin.la lib/libanypapi.la

tests_regions_marks_LDADD = lib/libanypapi.la
tests_regions_marks_hl_SOURCES = tests/regions/marks.c
tests_regions_marks_hl_CPPFLAGS = $(with_dropin_cppflags)
tests_regions_marks_hl_LDADD = $(with_dropin_libraries)
tests_regions_habits_LDADD = lib/libanypapi.la
tests_regions_habits_hl_SOURCES = tests/regions/habits.c
tests_regions_habits_hl_CPPFLAGS = $(with_dropin_cppflags)
tests_regions_habits_hl_LDADD = $(with_dropin_libraries)
bench_regions_CPPFLAGS = $(with_dropin_cppflags)
bench_regions_LDADD = $(with_dropin_libraries)

region_tests = tests/regions/metrics_test tests/regions/regions_test tests/regions/results_test
if HAVE_CXX
region_tests += tests/regions/guard_test
else
unbuilt_tests += tests/regions/guard_test.cxx.unbuilt
endif
if HAVE_JANSSON
region_tests += tests/regions/faults_test
else
unbuilt_tests += tests/regions/faults_test.jansson.unbuilt
endif
check_PROGRAMS += $(region_tests) tests/regions/regions_pmu_test
TESTS += $(region_tests)
guest_programs += tests/regions/regions_pmu_test

profile_sources = tests/regions/profiles.c tests/regions/profiles.h
tests_regions_faults_test_SOURCES = tests/regions/faults_test.c tests/fault_injection/faults.c
tests_regions_faults_test_CPPFLAGS = $(with_dropin_cppflags)
tests_regions_faults_test_LDFLAGS = $(fault_injection_flags)
tests_regions_faults_test_LDADD = lib/dropin/libdropin.la $(inside_libraries) $(JANSSON_LIBS)
tests_regions_guard_test_SOURCES = tests/regions/guard_test.cpp
tests_regions_guard_test_LDADD = $(test_libraries)
tests_regions_metrics_test_LDADD = $(test_libraries)
tests_regions_regions_pmu_test_SOURCES = tests/regions/pmu_test.c $(profile_sources)
tests_regions_regions_pmu_test_LDADD = $(test_libraries)
tests_regions_regions_test_SOURCES = tests/regions/regions_test.c $(profile_sources)
tests_regions_regions_test_LDADD = $(test_libraries)
tests_regions_results_test_LDADD = $(test_libraries)

.PHONY: bench-regions
bench-regions: bench/regions$(EXEEXT) bench/cost_bare$(EXEEXT) tools/anypapi$(EXEEXT)
	CC='$(CC)' bash $(srcdir)/bench/regions.sh
