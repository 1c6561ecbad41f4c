tools_anypapi_SOURCES += tools/report/command.c \
	tools/report/report.h

report_sources = \
	tools/report/account.c \
	tools/report/arrange.c \
	tools/report/compare.c \
	tools/report/diff.c \
	tools/report/functions.c \
	tools/report/limits.c \
	tools/report/load.c \
	tools/report/markdown.c \
	tools/report/names.c \
	tools/report/read.c \
	tools/report/read_anypapi.c \
	tools/report/read_papi.c \
	tools/report/read_stat.c \
	tools/report/runs.c \
	tools/report/stream.c \
	tools/report/wording.c \
	tools/report/write.c

if HAVE_JANSSON
tools_anypapi_SOURCES += $(report_sources)
endif
