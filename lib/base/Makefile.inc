noinst_LTLIBRARIES += lib/base/libbase.la
lib_base_libbase_la_CFLAGS = $(exported_cflags)
lib_base_libbase_la_SOURCES = \
	lib/base/array.c lib/base/array.h \
	lib/base/cleanup.h \
	lib/base/cpu.c lib/base/cpu.h lib/base/cpu_identify.c \
	lib/base/descriptors.c lib/base/descriptors.h \
	lib/base/error.c lib/base/error.h \
	lib/base/formula.c lib/base/formula.h \
	lib/base/local.h \
	lib/base/lock.c lib/base/lock.h \
	lib/base/new_threads.c lib/base/new_threads.h \
	lib/base/pin.c lib/base/pin.h \
	lib/base/platform.c lib/base/platform.h \
	lib/base/pmus.c lib/base/pmus.h \
	lib/base/simulator.c lib/base/simulator.h \
	lib/base/sized.c lib/base/sized.h \
	lib/base/synonyms.c \
	lib/base/sysfile.c lib/base/sysfile.h \
	lib/base/tasks.c lib/base/tasks.h \
	lib/base/terms.c lib/base/terms.h \
	lib/base/text.c lib/base/text.h \
	lib/base/thread.c lib/base/thread.h \
	lib/base/watch.c lib/base/watch.h
