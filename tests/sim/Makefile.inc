sim_scripts = tests/sim/run_test.sh tests/sim/stat_test.sh tests/sim/results_test.sh \
	tests/sim/demo_test.sh
TESTS += $(sim_scripts)
EXTRA_DIST += $(sim_scripts) tests/sim/common.bash tests/sim/papi_program.c tests/sim/workload.c

# Without -no-install, libtool's wrapper script would be simulated too.
check_PROGRAMS += tests/sim/suite
tests_sim_suite_LDADD = $(test_libraries)
tests_sim_suite_LDFLAGS = -no-install

check_PROGRAMS += tests/sim/model_test
TESTS += tests/sim/model_test
tests_sim_model_test_SOURCES = tests/sim/model_test.c $(simulator_model)
tests_sim_model_test_LDADD = $(test_libraries)
