bin_PROGRAMS += tools/anypapi
tools_anypapi_LDADD = lib/libanypapi.la $(JANSSON_LIBS) -lm
# Only position-independent code may take the address of a protected function.
tools_anypapi_CFLAGS = $(AM_CFLAGS) -fPIC
tools_anypapi_SOURCES = \
	tools/cli.c tools/cli.h \
	tools/doctor/checks.c tools/doctor/command.c tools/doctor/doctor.h \
	tools/explain/command.c tools/explain/explain.h tools/explain/json.c tools/explain/text.c \
	tools/list/catalogue.c tools/list/catalogue.h tools/list/command.c \
	tools/trial.c \
	tools/main.c \
	tools/prefix.c \
	tools/run.c \
	tools/stat/command.c \
	tools/stat/control.c \
	tools/stat/counters.c \
	tools/stat/counts.c \
	tools/stat/environment.c \
	tools/stat/fields.c \
	tools/stat/functions.c \
	tools/stat/input.c \
	tools/stat/json.c \
	tools/stat/notes.c \
	tools/stat/open.c \
	tools/stat/output.c \
	tools/stat/read.c \
	tools/stat/request.c \
	tools/stat/run.c \
	tools/stat/shares.c \
	tools/stat/stat.h \
	tools/stat/table.c \
	tools/stat/targets.c \
	tools/stat/workload.c tools/stat/workload.h

dist_man_MANS += docs/man/anypapi.1

# bash-completion loads the file that is named after the command.
completiondir = $(datadir)/bash-completion/completions
nodist_completion_DATA = tools/completion/anypapi
EXTRA_DIST += tools/anypapi.bash
CLEANFILES += tools/completion/anypapi

tools/completion/anypapi: tools/anypapi.bash
	$(AM_V_GEN)$(MKDIR_P) tools/completion && cp $(srcdir)/tools/anypapi.bash $@

include tools/import/Makefile.inc
include tools/report/Makefile.inc
include tools/sim/Makefile.inc
include tools/validate/Makefile.inc

tools/anypapi-prefix.$(OBJEXT): Makefile
tools/anypapi-prefix.$(OBJEXT): DEFS += -DINSTALLED_BINDIR='"$(bindir)"' -DINSTALLED_DROPIN='"$(papidir)"'
