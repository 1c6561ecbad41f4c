tools_anypapi_SOURCES += tools/report/command.c tools/report/report.h

if HAVE_JANSSON
tools_anypapi_SOURCES += \
	tools/report/diff.c \
	tools/report/load.c \
	tools/report/read_anypapi.c \
	tools/report/read_papi.c \
	tools/report/write.c
endif
