lib_libcore_la_SOURCES += \
	lib/names/amend.c \
	lib/names/breakpoint.c \
	lib/names/derived.c \
	lib/names/energy.c \
	lib/names/event.c lib/names/event.h \
	lib/names/forms.h \
	lib/names/generic.c \
	lib/names/guess.c \
	lib/names/kinds.c \
	lib/names/libpfm.c lib/names/libpfm.h \
	lib/names/list.c \
	lib/names/modifiers.c \
	lib/names/native.c \
	lib/names/offered.c \
	lib/names/presets.c \
	lib/names/resolve.c lib/names/resolve.h \
	lib/names/slashes.c \
	lib/names/sysfs.c \
	lib/names/sysfs_terms.c \
	lib/names/table_events.c \
	lib/names/tables.c lib/names/tables.h \
	lib/names/topdown.c \
	lib/names/tracepoint.c \
	lib/names/unknown.c \
	lib/names/user_events.c lib/names/user_events.h \
	lib/names/user_file.c
nodist_lib_libcore_la_SOURCES = lib/names/preset_tables.c

preset_files = \
	lib/names/presets/catalogue.tsv \
	lib/names/presets/amd-zen1.presets \
	lib/names/presets/amd-zen2.presets \
	lib/names/presets/amd-zen3.presets \
	lib/names/presets/amd-zen4.presets \
	lib/names/presets/amd-zen5.presets \
	lib/names/presets/amd-zen6.presets \
	lib/names/presets/ampere-one-x.presets \
	lib/names/presets/ampere-one.presets \
	lib/names/presets/arm-cortex-a53.presets \
	lib/names/presets/arm-cortex-a55.presets \
	lib/names/presets/arm-cortex-a57.presets \
	lib/names/presets/arm-cortex-a72.presets \
	lib/names/presets/arm-cortex-a76.presets \
	lib/names/presets/arm-neoverse-n1.presets \
	lib/names/presets/arm-neoverse-n2-early.presets \
	lib/names/presets/arm-neoverse-n2.presets \
	lib/names/presets/arm-neoverse-n3.presets \
	lib/names/presets/arm-neoverse-v1.presets \
	lib/names/presets/arm-neoverse-v2.presets \
	lib/names/presets/arm-neoverse-v3.presets \
	lib/names/presets/cavium-thunderx2.presets \
	lib/names/presets/fujitsu-a64fx.presets \
	lib/names/presets/fujitsu-monaka.presets \
	lib/names/presets/generic-amd.presets \
	lib/names/presets/generic-arm.presets \
	lib/names/presets/generic-intel.presets \
	lib/names/presets/generic.presets \
	lib/names/presets/ibm-power10.presets \
	lib/names/presets/ibm-power8.presets \
	lib/names/presets/ibm-power9.presets \
	lib/names/presets/intel-alder-lake-e.presets \
	lib/names/presets/intel-alder-lake-p.presets \
	lib/names/presets/intel-arrow-lake-e.presets \
	lib/names/presets/intel-arrow-lake-lp.presets \
	lib/names/presets/intel-arrow-lake-p.presets \
	lib/names/presets/intel-broadwell.presets \
	lib/names/presets/intel-clearwater-forest.presets \
	lib/names/presets/intel-emerald-rapids.presets \
	lib/names/presets/intel-grand-ridge.presets \
	lib/names/presets/intel-granite-rapids.presets \
	lib/names/presets/intel-haswell.presets \
	lib/names/presets/intel-icelake-server.presets \
	lib/names/presets/intel-icelake.presets \
	lib/names/presets/intel-ivy-bridge.presets \
	lib/names/presets/intel-knights-landing.presets \
	lib/names/presets/intel-lunar-lake-e.presets \
	lib/names/presets/intel-lunar-lake-p.presets \
	lib/names/presets/intel-meteor-lake-e.presets \
	lib/names/presets/intel-meteor-lake-p.presets \
	lib/names/presets/intel-nova-lake-e.presets \
	lib/names/presets/intel-nova-lake-p.presets \
	lib/names/presets/intel-panther-lake-e.presets \
	lib/names/presets/intel-panther-lake-p.presets \
	lib/names/presets/intel-sandy-bridge-server.presets \
	lib/names/presets/intel-sandy-bridge.presets \
	lib/names/presets/intel-sapphire-rapids.presets \
	lib/names/presets/intel-sierra-forest.presets \
	lib/names/presets/intel-skylake-server.presets \
	lib/names/presets/intel-skylake.presets \
	lib/names/presets/intel-tiger-lake.presets

lib/names/preset_tables.tsv: lib/names/flatten-presets.awk $(preset_files)
	$(AM_V_GEN)$(MKDIR_P) lib/names && \
	(cd $(srcdir) && $(AWK) -f lib/names/flatten-presets.awk $(preset_files)) >$@.new && \
	mv $@.new $@

lib/names/preset_tables.c: lib/names/compile-presets.awk lib/names/preset_tables.tsv
	$(AM_V_GEN)$(AWK) -f $(srcdir)/lib/names/compile-presets.awk lib/names/preset_tables.tsv \
	    >$@.new && mv $@.new $@

CLEANFILES += lib/names/preset_tables.c lib/names/preset_tables.tsv
EXTRA_DIST += lib/names/compile-presets.awk lib/names/flatten-presets.awk $(preset_files)
