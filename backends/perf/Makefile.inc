lib_libcore_la_SOURCES += \
	backends/perf/arch_arm64.h \
	backends/perf/arch_other.h \
	backends/perf/arch_x86.h \
	backends/perf/attr.c backends/perf/attr.h \
	backends/perf/backend.c \
	backends/perf/collect.c \
	backends/perf/counters.h \
	backends/perf/group.c backends/perf/group.h \
	backends/perf/hot_path.c \
	backends/perf/group_lists.c \
	backends/perf/page.h \
	backends/perf/reading.c \
	backends/perf/refusal.c \
	backends/perf/software.c backends/perf/software.h \
	backends/perf/start.c \
	backends/perf/syscalls.c backends/perf/syscalls.h \
	backends/perf/trial.c
