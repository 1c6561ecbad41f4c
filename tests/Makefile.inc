# Shell tests get the two trees in SOURCE_DIR and BUILD_DIR, and exit with 77 to skip.
TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export SOURCE_DIR='$(abs_top_srcdir)' BUILD_DIR='$(abs_top_builddir)' \
	CC='$(CC)' CXX='$(CXX)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)';
EXTRA_DIST += tests/guest tests/contract_papi_test.sh tests/contract_perf_test.sh \
	tests/names/check-presets tests/names/presets_test.sh

test_libraries = tests/libsupport.la lib/libanypapi.la -lcunit

if HAVE_CUNIT
check_LTLIBRARIES += tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support/checks.c tests/support/support.h \
	tests/support/workloads.c

check_PROGRAMS += tests/contract_suite tests/choice_test tests/pmu_test
TESTS += tests/contract_perf_test.sh tests/contract_papi_test.sh tests/choice_test
guest_programs += tests/contract_suite tests/pmu_test

tests_contract_suite_SOURCES = tests/contract/contract.h tests/contract/counting.c \
	tests/contract/main.c tests/contract/overflow.c tests/contract/refusals.c \
	tests/contract/targets.c tests/contract/threads.c
tests_contract_suite_LDADD = $(test_libraries)
tests_choice_test_LDADD = $(test_libraries)
tests_pmu_test_SOURCES = tests/guest/pmu_test.c
tests_pmu_test_LDADD = $(test_libraries)

check_PROGRAMS += tests/names_test tests/definitions_test tests/encode_presets
TESTS += tests/names_test tests/definitions_test tests/names/presets_test.sh
guest_programs += tests/encode_presets
guest_files += tests/names lib/names/presets

tests_names_test_SOURCES = tests/names/names_test.c
tests_names_test_LDADD = $(test_libraries)
tests_definitions_test_SOURCES = tests/names/definitions_test.c
tests_definitions_test_LDADD = $(test_libraries)
tests_encode_presets_SOURCES = tests/names/encode_presets.c
tests_encode_presets_LDADD = lib/libcore.la

check_PROGRAMS += tests/x86_test tests/hybrid_test
TESTS += tests/x86_test tests/hybrid_test

scripted_sources = tests/scripted/kernel.c tests/scripted/kernel.h tests/scripted/sysfs.c
wrap_kernel = -Wl,--wrap=anp_sys_open,--wrap=anp_sys_read,--wrap=anp_sys_ioctl,--wrap=anp_sys_map \
	-Wl,--wrap=anp_read_text,--wrap=anp_list_directory
scripted_flags = $(wrap_kernel) -Wl,--wrap=anp_sys_close,--wrap=anp_sys_unmap \
	-Wl,--wrap=anp_sys_nanoseconds
inside_libraries = tests/libsupport.la lib/libcore.la -lcunit

tests_x86_test_SOURCES = tests/scripted/x86_test.c $(scripted_sources)
tests_x86_test_LDFLAGS = $(scripted_flags)
tests_x86_test_LDADD = $(inside_libraries)
tests_hybrid_test_SOURCES = tests/scripted/hybrid_test.c $(scripted_sources)
tests_hybrid_test_LDFLAGS = $(scripted_flags)
tests_hybrid_test_LDADD = $(inside_libraries)

check_PROGRAMS += tests/faults_test tests/model_test tests/stress_test tests/unload_test
TESTS += tests/faults_test tests/model_test tests/stress_test tests/unload_test
guest_programs += tests/faults_test tests/model_test tests/stress_test

tests_faults_test_SOURCES = tests/robustness/faults_test.c tests/robustness/faults.c \
	tests/robustness/faults.h
tests_faults_test_LDFLAGS = $(wrap_kernel) -Wl,--wrap=anp_sys_signal_caller \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup,--wrap=vasprintf \
	-Wl,--wrap=timer_create,--wrap=sched_setaffinity
tests_faults_test_LDADD = $(inside_libraries)
tests_model_test_SOURCES = tests/robustness/model_test.c
tests_model_test_LDADD = $(test_libraries)
tests_stress_test_SOURCES = tests/robustness/stress_test.c
tests_stress_test_LDADD = $(test_libraries)
tests_unload_test_SOURCES = tests/robustness/unload_test.c
EXTRA_tests_unload_test_DEPENDENCIES = lib/libanypapi.la

if HAVE_PAPI
check_PROGRAMS += tests/beside_papi_test
TESTS += tests/beside_papi_test
tests_beside_papi_test_LDADD = $(test_libraries) -lpapi
endif
endif

.PHONY: install-for-guest check-guest
install-for-guest: install $(guest_programs)
	$(MKDIR_P) '$(DESTDIR)$(prefix)/tests'
	for program in $(guest_programs); do \
	    $(LIBTOOL) --quiet --mode=install $(INSTALL) $$program '$(DESTDIR)$(prefix)/tests' || exit; \
	done
	for file in $(guest_files); do cp -R $(srcdir)/$$file '$(DESTDIR)$(prefix)/tests' || exit; done

check-guest:
	$(srcdir)/tests/guest/run
