# Shell tests get the two trees in SOURCE_DIR and BUILD_DIR. support/needs.bash says how they skip.
TEST_EXTENSIONS = .sh .unbuilt
SH_LOG_COMPILER = bash
# GCC 12's leak checker guesses the size of PAPI's thread-local block, and crashes at some addresses.
AM_TESTS_ENVIRONMENT = export SOURCE_DIR='$(abs_top_srcdir)' BUILD_DIR='$(abs_top_builddir)' \
	CC='$(CC)' CXX='$(CXX)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)' \
	CONFIGURED_WITH='$(CONFIGURED_WITH)' \
	ASAN_OPTIONS="intercept_tls_get_addr=0:$$ASAN_OPTIONS";
EXTRA_DIST += tests/guest tests/machines tests/contract_papi_test.sh tests/contract_perf_test.sh \
	tests/names/check-presets tests/names/presets_test.sh tests/skips.txt \
	tests/support/needs.bash tests/support/report-skips tests/support/skips_test.sh \
	tests/support/cost_table_test.sh

# A test that this configuration cannot build is listed as NAME.NEED.unbuilt, and counts as skipped.
unbuilt_tests =
TESTS += $(unbuilt_tests)
UNBUILT_LOG_COMPILER = sh -c 'echo "$$0" | sed -E "s/.*[.](.*)[.].*/skipped: the whole test: needs \1/"; exit 77'
$(unbuilt_tests): ;

# After "make check", this names the skips and gives the totals. See support/report-skips.
.PHONY: check-report
check-report:
	@$(srcdir)/tests/support/report-skips '$(STAGES)' $(TEST_LOGS)

test_libraries = tests/libsupport.la lib/libanypapi.la -lcunit
machine_facts = tests/support/machine.lo tests/support/workloads.lo

check_LTLIBRARIES += tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support/checks.c tests/support/support.h \
	tests/support/workloads.c tests/support/machine.c tests/support/machine.h

check_PROGRAMS += tests/probe tests/sample_cases
TESTS += tests/support/skips_test.sh tests/support/cost_table_test.sh
guest_programs += tests/probe

tests_probe_SOURCES = tests/support/probe.c
tests_probe_LDADD = $(machine_facts) -lpfm
tests_sample_cases_SOURCES = tests/support/sample_cases.c
tests_sample_cases_LDADD = $(test_libraries)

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
guest_files += tests/names lib/names/presets lib/names/flatten-presets.awk

tests_names_test_SOURCES = tests/names/names_test.c
tests_names_test_LDADD = $(test_libraries)
tests_definitions_test_SOURCES = tests/names/definitions_test.c
tests_definitions_test_LDADD = $(test_libraries)
tests_encode_presets_SOURCES = tests/names/encode_presets.c
tests_encode_presets_LDADD = lib/libcore.la

check_PROGRAMS += tests/x86_test tests/hybrid_test tests/slots_test tests/big_little_test
TESTS += tests/x86_test tests/hybrid_test tests/slots_test tests/big_little_test

scripted_sources = tests/scripted/kernel.c tests/scripted/kernel.h tests/scripted/pmu.c \
	tests/scripted/pmu.h tests/scripted/sysfs.c
wrap_kernel = -Wl,--wrap=anp_sys_open,--wrap=anp_sys_read,--wrap=anp_sys_ioctl,--wrap=anp_sys_map \
	-Wl,--wrap=anp_read_text,--wrap=anp_list_directory
scripted_flags = $(wrap_kernel) -Wl,--wrap=anp_sys_close,--wrap=anp_sys_unmap \
	-Wl,--wrap=anp_sys_nanoseconds,--wrap=anp_sys_signal_caller,--wrap=anp_identify_cpu \
	-Wl,--wrap=sched_getcpu,--wrap=sched_getaffinity,--wrap=sched_setaffinity
inside_libraries = tests/libsupport.la lib/libcore.la -lcunit

tests_x86_test_SOURCES = tests/scripted/x86_test.c $(scripted_sources)
tests_x86_test_LDFLAGS = $(scripted_flags)
tests_x86_test_LDADD = $(inside_libraries)
tests_hybrid_test_SOURCES = tests/scripted/hybrid_test.c $(scripted_sources)
tests_hybrid_test_LDFLAGS = $(scripted_flags)
tests_hybrid_test_LDADD = $(inside_libraries)
tests_slots_test_SOURCES = tests/scripted/slots_test.c $(scripted_sources)
tests_slots_test_LDFLAGS = $(scripted_flags)
tests_slots_test_LDADD = $(inside_libraries)
tests_big_little_test_SOURCES = tests/scripted/big_little_test.c $(scripted_sources)
tests_big_little_test_LDFLAGS = $(scripted_flags)
tests_big_little_test_LDADD = $(inside_libraries)

check_PROGRAMS += tests/tables_test
TESTS += tests/tables_test tests/names/identity_test.sh tests/names/other_cpus_test.sh
EXTRA_DIST += tests/names/identity_test.sh tests/names/other_cpus_test.sh tests/names/power

tests_tables_test_SOURCES = tests/scripted/tables_test.c $(scripted_sources)
tests_tables_test_LDFLAGS = $(scripted_flags) -Wl,--wrap=pfm_initialize
tests_tables_test_LDADD = $(inside_libraries)

check_PROGRAMS += tests/energy_test
TESTS += tests/energy_test
tests_energy_test_SOURCES = tests/scripted/energy_test.c $(scripted_sources)
tests_energy_test_LDFLAGS = $(scripted_flags)
tests_energy_test_LDADD = lib/dropin/libdropin.la $(inside_libraries)

check_PROGRAMS += tests/topdown_test
TESTS += tests/topdown_test
tests_topdown_test_SOURCES = tests/scripted/topdown_test.c $(scripted_sources)
tests_topdown_test_LDFLAGS = $(scripted_flags)
tests_topdown_test_LDADD = $(inside_libraries)

check_PROGRAMS += tests/scripted_names_test
TESTS += tests/scripted_names_test
tests_scripted_names_test_SOURCES = tests/scripted/names_test.c $(scripted_sources)
tests_scripted_names_test_LDFLAGS = $(scripted_flags) -Wl,--wrap=anp_cpu_hertz
tests_scripted_names_test_LDADD = $(inside_libraries)

robustness_tests = tests/faults_test tests/model_test tests/mapped_model_test tests/mapping_test \
	tests/stress_test
check_PROGRAMS += $(robustness_tests)
TESTS += $(robustness_tests)
guest_programs += $(robustness_tests)

tests_faults_test_SOURCES = tests/robustness/faults_test.c tests/robustness/faults.c \
	tests/robustness/faults.h
tests_faults_test_LDFLAGS = $(wrap_kernel) -Wl,--wrap=anp_sys_signal_caller \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup,--wrap=vasprintf \
	-Wl,--wrap=timer_create,--wrap=sched_setaffinity
tests_faults_test_LDADD = $(inside_libraries)
tests_model_test_SOURCES = tests/robustness/model_test.c
tests_model_test_LDADD = $(test_libraries)
tests_mapped_model_test_SOURCES = tests/robustness/mapped_model_test.c
tests_mapped_model_test_LDADD = $(test_libraries)
tests_mapping_test_SOURCES = tests/robustness/mapping_test.c
tests_mapping_test_LDADD = $(test_libraries)
tests_stress_test_SOURCES = tests/robustness/stress_test.c
tests_stress_test_LDADD = $(test_libraries)

if BUILD_SHARED
check_PROGRAMS += tests/unload_test
TESTS += tests/unload_test
else
unbuilt_tests += tests/unload_test.shared.unbuilt
endif
tests_unload_test_SOURCES = tests/robustness/unload_test.c
tests_unload_test_LDADD = $(machine_facts)
EXTRA_tests_unload_test_DEPENDENCIES = lib/libanypapi.la

if HAVE_PAPI
check_PROGRAMS += tests/beside_papi_test
TESTS += tests/beside_papi_test
guest_programs += tests/beside_papi_test
tests_beside_papi_test_LDADD = $(test_libraries) -lpapi
else
unbuilt_tests += tests/beside_papi_test.papi-headers.unbuilt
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
