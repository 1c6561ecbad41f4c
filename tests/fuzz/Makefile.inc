# Fuzz targets. tests/fuzz/run configures a tree in which they link.
fuzz_sources = tests/fuzz/fuzz.c tests/fuzz/fuzz.h tests/fuzz/kernel_files.c
fuzz_flags = -fsanitize=fuzzer -Wl,--wrap=anp_read_text,--wrap=anp_list_directory \
	-Wl,--wrap=anp_fail_unknown_name

EXTRA_PROGRAMS += tests/fuzz/definitions tests/fuzz/formulas tests/fuzz/import \
	tests/fuzz/metrics tests/fuzz/names tests/fuzz/results tests/fuzz/sysfs
EXTRA_DIST += tests/fuzz/run tests/fuzz/seeds

tests_fuzz_definitions_SOURCES = tests/fuzz/definitions.c $(fuzz_sources)
tests_fuzz_definitions_LDADD = lib/libcore.la
tests_fuzz_definitions_LDFLAGS = $(fuzz_flags)

tests_fuzz_formulas_SOURCES = tests/fuzz/formulas.c $(fuzz_sources)
tests_fuzz_formulas_LDADD = lib/libcore.la
tests_fuzz_formulas_LDFLAGS = $(fuzz_flags)

tests_fuzz_names_SOURCES = tests/fuzz/names.c $(fuzz_sources)
tests_fuzz_names_LDADD = lib/libcore.la
tests_fuzz_names_LDFLAGS = $(fuzz_flags)

tests_fuzz_sysfs_SOURCES = tests/fuzz/sysfs.c $(fuzz_sources)
tests_fuzz_sysfs_LDADD = lib/libcore.la
tests_fuzz_sysfs_LDFLAGS = $(fuzz_flags)

tests_fuzz_metrics_SOURCES = tests/fuzz/metrics.c $(fuzz_sources)
tests_fuzz_metrics_LDADD = lib/libcore.la
tests_fuzz_metrics_LDFLAGS = $(fuzz_flags)

tests_fuzz_results_SOURCES = tests/fuzz/results.c tests/fuzz/json_mutator.c $(fuzz_sources) \
	tools/cli.c tools/report/command.c $(report_sources)
tests_fuzz_results_LDADD = lib/libcore.la $(JANSSON_LIBS) -lm
tests_fuzz_results_LDFLAGS = $(fuzz_flags)

tests_fuzz_import_SOURCES = tests/fuzz/import.c tests/fuzz/json_mutator.c $(fuzz_sources) \
	tools/cli.c tools/import/command.c $(import_sources)
tests_fuzz_import_LDADD = lib/libcore.la $(JANSSON_LIBS)
tests_fuzz_import_LDFLAGS = $(fuzz_flags)
