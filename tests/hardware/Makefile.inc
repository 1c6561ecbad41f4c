TESTS += tests/hardware/counting_test
check_PROGRAMS += tests/hardware/counting_test
guest_programs += tests/hardware/counting_test
guest_files += tests/hardware/validate
EXTRA_DIST += tests/hardware/validate
tests_hardware_counting_test_LDADD = $(test_libraries)
