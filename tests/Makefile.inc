# Shell tests get the two trees in SOURCE_DIR and BUILD_DIR. support/needs.bash says how they skip.
TEST_EXTENSIONS = .sh .unbuilt
SH_LOG_COMPILER = bash
# GCC 12's leak checker guesses the size of PAPI's thread-local block, and crashes at some addresses.
AM_TESTS_ENVIRONMENT = export SOURCE_DIR='$(abs_top_srcdir)' BUILD_DIR='$(abs_top_builddir)' \
	CC='$(CC)' CXX='$(CXX)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)' \
	CONFIGURED_WITH='$(CONFIGURED_WITH)' \
	ASAN_OPTIONS="intercept_tls_get_addr=0:$$ASAN_OPTIONS";
EXTRA_DIST += tests/guest tests/machines tests/names/check-presets tests/skips.txt \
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

# For the tests that reach behind the public API.
inside_libraries = $(invariants) tests/libsupport.la lib/libcore.la -lcunit

# Tests that are linked with these check a set's invariants after every call that changes it.
check_LTLIBRARIES += tests/random_calls/libinvariants.la
tests_random_calls_libinvariants_la_SOURCES = tests/random_calls/invariants.c \
	tests/random_calls/invariants.h
invariants = tests/random_calls/libinvariants.la
invariants_flags = -Wl,--wrap=anypapi_open,--wrap=anypapi_add,--wrap=anypapi_add_event \
	-Wl,--wrap=anypapi_remove,--wrap=anypapi_set_options,--wrap=anypapi_on_overflow \
	-Wl,--wrap=anypapi_start,--wrap=anypapi_resume,--wrap=anypapi_stop,--wrap=anypapi_reset \
	-Wl,--wrap=anypapi_accumulate,--wrap=anypapi_write -Wl,-u,__wrap_anypapi_open

# backends/: what every backend must do, and the choice between them.
backends_scripts = tests/backends/contract_perf_test.sh tests/backends/contract_papi_test.sh
check_PROGRAMS += tests/backends/contract_suite tests/backends/choice_test
TESTS += $(backends_scripts) tests/backends/choice_test
EXTRA_DIST += $(backends_scripts)
guest_programs += tests/backends/contract_suite
tests_backends_contract_suite_SOURCES = tests/backends/contract/contract.h \
	tests/backends/contract/counting.c tests/backends/contract/main.c \
	tests/backends/contract/overflow.c tests/backends/contract/refusals.c \
	tests/backends/contract/targets.c tests/backends/contract/threads.c
tests_backends_contract_suite_LDADD = $(invariants) $(test_libraries)
tests_backends_contract_suite_LDFLAGS = $(invariants_flags)
tests_backends_choice_test_LDADD = $(invariants) $(test_libraries)
tests_backends_choice_test_LDFLAGS = $(invariants_flags)
if HAVE_PAPI
check_PROGRAMS += tests/backends/beside_papi_test
TESTS += tests/backends/beside_papi_test
guest_programs += tests/backends/beside_papi_test
tests_backends_beside_papi_test_LDADD = $(test_libraries) -lpapi
else
unbuilt_tests += tests/backends/beside_papi_test.papi-headers.unbuilt
endif

# guest/: only the emulated machine runs this.
check_PROGRAMS += tests/guest/pmu_test
guest_programs += tests/guest/pmu_test
tests_guest_pmu_test_LDADD = $(test_libraries)

# names/: from names to encodings.
names_scripts = tests/names/presets_test.sh tests/names/identity_test.sh \
	tests/names/other_cpus_test.sh
check_PROGRAMS += tests/names/names_test tests/names/definitions_test tests/encode_presets
TESTS += tests/names/names_test tests/names/definitions_test $(names_scripts)
EXTRA_DIST += $(names_scripts) tests/names/power
guest_programs += tests/encode_presets
guest_files += tests/names lib/names/presets lib/names/flatten-presets.awk
tests_names_names_test_LDADD = $(test_libraries)
tests_names_definitions_test_LDADD = $(test_libraries)
tests_encode_presets_SOURCES = tests/names/encode_presets.c
tests_encode_presets_LDADD = lib/libcore.la

# fake_kernel/: CPUs and refusals that this machine does not have.
fake_kernel_tests = tests/fake_kernel/big_little_test tests/fake_kernel/energy_test \
	tests/fake_kernel/hybrid_test tests/fake_kernel/names_test tests/fake_kernel/slots_test \
	tests/fake_kernel/tables_test tests/fake_kernel/topdown_test tests/fake_kernel/x86_test
check_PROGRAMS += $(fake_kernel_tests)
TESTS += $(fake_kernel_tests)
check_LTLIBRARIES += tests/fake_kernel/libkernel.la
tests_fake_kernel_libkernel_la_SOURCES = tests/fake_kernel/kernel.c tests/fake_kernel/kernel.h \
	tests/fake_kernel/pmu.c tests/fake_kernel/pmu.h tests/fake_kernel/sysfs.c
wrap_kernel = -Wl,--wrap=anp_sys_open,--wrap=anp_sys_read,--wrap=anp_sys_ioctl,--wrap=anp_sys_map \
	-Wl,--wrap=anp_read_text,--wrap=anp_list_directory,--wrap=anp_sys_signal_caller
fake_kernel_flags = $(invariants_flags) $(wrap_kernel) -Wl,--wrap=anp_sys_close,--wrap=anp_sys_unmap \
	-Wl,--wrap=anp_sys_nanoseconds,--wrap=anp_identify_cpu \
	-Wl,--wrap=sched_getcpu,--wrap=sched_getaffinity,--wrap=sched_setaffinity
fake_kernel_libraries = tests/fake_kernel/libkernel.la $(inside_libraries)
tests_fake_kernel_big_little_test_LDFLAGS = $(fake_kernel_flags)
tests_fake_kernel_big_little_test_LDADD = $(fake_kernel_libraries)
tests_fake_kernel_energy_test_LDFLAGS = $(fake_kernel_flags)
tests_fake_kernel_energy_test_LDADD = lib/dropin/libdropin.la $(fake_kernel_libraries)
tests_fake_kernel_hybrid_test_LDFLAGS = $(fake_kernel_flags)
tests_fake_kernel_hybrid_test_LDADD = $(fake_kernel_libraries)
tests_fake_kernel_names_test_LDFLAGS = $(fake_kernel_flags) -Wl,--wrap=anp_cpu_hertz
tests_fake_kernel_names_test_LDADD = $(fake_kernel_libraries)
tests_fake_kernel_slots_test_LDFLAGS = $(fake_kernel_flags)
tests_fake_kernel_slots_test_LDADD = $(fake_kernel_libraries)
tests_fake_kernel_tables_test_LDFLAGS = $(fake_kernel_flags) -Wl,--wrap=pfm_initialize
tests_fake_kernel_tables_test_LDADD = $(fake_kernel_libraries)
tests_fake_kernel_topdown_test_LDFLAGS = $(fake_kernel_flags)
tests_fake_kernel_topdown_test_LDADD = $(fake_kernel_libraries)
tests_fake_kernel_x86_test_LDFLAGS = $(fake_kernel_flags)
tests_fake_kernel_x86_test_LDADD = $(fake_kernel_libraries)

# fault_injection/: each allocation and system call fails in turn.
check_PROGRAMS += tests/fault_injection/faults_test
TESTS += tests/fault_injection/faults_test
guest_programs += tests/fault_injection/faults_test
fault_injection_flags = $(invariants_flags) $(wrap_kernel) \
	-Wl,--wrap=timer_create,--wrap=sched_setaffinity \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup,--wrap=vasprintf
tests_fault_injection_faults_test_SOURCES = tests/fault_injection/faults_test.c \
	tests/fault_injection/faults.c tests/fault_injection/faults.h
tests_fault_injection_faults_test_LDFLAGS = $(fault_injection_flags)
tests_fault_injection_faults_test_LDADD = $(inside_libraries)

# random_calls/: random sequences of calls, against a model of a set.
random_calls_tests = tests/random_calls/model_test tests/random_calls/mapped_model_test
check_PROGRAMS += $(random_calls_tests)
TESTS += $(random_calls_tests) tests/random_calls/invariants_test tests/random_calls/dropin_test.sh
check_PROGRAMS += tests/random_calls/invariants_test tests/random_calls/dropin_calls
EXTRA_DIST += tests/random_calls/dropin_test.sh
guest_programs += $(random_calls_tests)
tests_random_calls_model_test_LDADD = $(invariants) $(test_libraries)
tests_random_calls_model_test_LDFLAGS = $(invariants_flags)
tests_random_calls_mapped_model_test_LDADD = $(invariants) $(test_libraries)
tests_random_calls_mapped_model_test_LDFLAGS = $(invariants_flags)
tests_random_calls_invariants_test_LDADD = $(invariants) $(test_libraries)
tests_random_calls_invariants_test_LDFLAGS = $(invariants_flags)
tests_random_calls_dropin_calls_SOURCES = tests/dropin/random_calls.c
tests_random_calls_dropin_calls_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/include/dropin
tests_random_calls_dropin_calls_LDADD = lib/dropin/libdropin.la $(invariants) lib/libanypapi.la
tests_random_calls_dropin_calls_LDFLAGS = $(invariants_flags)

# stress/: many threads, forks and signals at once.
check_PROGRAMS += tests/stress/stress_test
TESTS += tests/stress/stress_test
guest_programs += tests/stress/stress_test
tests_stress_stress_test_LDADD = $(invariants) $(test_libraries)
tests_stress_stress_test_LDFLAGS = $(invariants_flags)

# counts/: that no count is wrong.
counts_tests = tests/counts/mapping_test tests/counts/values_test tests/counts/whole_test
check_PROGRAMS += $(counts_tests)
TESTS += $(counts_tests)
guest_programs += tests/counts/mapping_test
tests_counts_mapping_test_LDADD = $(test_libraries)
tests_counts_values_test_LDADD = $(test_libraries)
tests_counts_whole_test_LDADD = $(invariants) $(test_libraries)
tests_counts_whole_test_LDFLAGS = $(invariants_flags)

# host_program/: that the program around the library is safe.
host_program_tests = tests/host_program/descriptors_test tests/host_program/host_program_test
host_program_scripts = tests/host_program/one_runtime_test.sh tests/host_program/plugin_test.sh
check_PROGRAMS += $(host_program_tests) tests/host_program/both_apis
TESTS += $(host_program_tests) $(host_program_scripts)
EXTRA_DIST += $(host_program_scripts) tests/host_program/plugin.c tests/host_program/plugin_host.c
guest_programs += tests/host_program/host_program_test
tests_host_program_both_apis_LDADD = $(test_libraries)
tests_host_program_descriptors_test_LDADD = $(invariants) $(test_libraries)
tests_host_program_descriptors_test_LDFLAGS = $(invariants_flags)
tests_host_program_host_program_test_LDADD = $(test_libraries)
tests_host_program_unload_test_LDADD = $(machine_facts)
EXTRA_tests_host_program_unload_test_DEPENDENCIES = lib/libanypapi.la
if BUILD_SHARED
check_PROGRAMS += tests/host_program/unload_test
TESTS += tests/host_program/unload_test
else
unbuilt_tests += tests/host_program/unload_test.shared.unbuilt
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
