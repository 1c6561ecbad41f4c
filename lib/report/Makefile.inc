noinst_LTLIBRARIES += lib/report/libreport.la
lib_report_libreport_la_CFLAGS = $(exported_cflags)
lib_report_libreport_la_SOURCES = \
	lib/report/csv.c \
	lib/report/escape.c lib/report/escape.h \
	lib/report/grid.c lib/report/grid.h \
	lib/report/json.c lib/report/json.h \
	lib/report/launcher.c lib/report/launcher.h \
	lib/report/model.c lib/report/model.h \
	lib/report/off_switch.c lib/report/off_switch.h \
	lib/report/output.c lib/report/output.h \
	lib/report/results.c \
	lib/report/results_json.c lib/report/results_json.h \
	lib/report/ending.c lib/report/ending.h \
	lib/report/summary.c lib/report/summary.h \
	lib/report/table.c
