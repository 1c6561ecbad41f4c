EXTRA_DIST += .clang-format .clang-tidy docs scripts packaging/abi \
	tests/release/CMakeLists.txt tests/release/count_faults.c tests/release/run tests/musl

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = packaging/anypapi.pc

# The files for CMake's find_package. configure would leave ${prefix} unexpanded in them.
cmakedir = $(libdir)/cmake/anypapi
cmake_DATA = packaging/anypapi-config.cmake packaging/anypapi-config-version.cmake
CLEANFILES += $(cmake_DATA)
EXTRA_DIST += packaging/anypapi-config.cmake.in packaging/anypapi-config-version.cmake.in

$(cmake_DATA): packaging/anypapi-config.cmake.in packaging/anypapi-config-version.cmake.in \
		packaging/anypapi.pc
	$(AM_V_GEN)sed -e 's|[@]libdir@|$(libdir)|g' -e 's|[@]includedir@|$(includedir)|g' \
	    -e 's|[@]version@|$(VERSION)|g' \
	    -e "s|[@]private_libraries@|$$(sed -n 's/^Libs.private://p' packaging/anypapi.pc | xargs | tr ' ' ';')|" \
	    $(srcdir)/$@.in >$@.new && mv $@.new $@

api_pages = \
	docs/man/anypapi_describe.3 \
	docs/man/anypapi_describe_machine.3 \
	docs/man/anypapi_last_error.3 \
	docs/man/anypapi_list.3 \
	docs/man/anypapi_metrics_parse.3 \
	docs/man/anypapi_on_overflow.3 \
	docs/man/anypapi_open.3 \
	docs/man/anypapi_profile_create.3 \
	docs/man/anypapi_region_begin.3 \
	docs/man/anypapi_resolve.3 \
	docs/man/anypapi_results_of_regions.3 \
	docs/man/anypapi_results_write.3 \
	docs/man/anypapi_set_options.3 \
	docs/man/anypapi_start.3
dist_man_MANS += $(api_pages) docs/man/anypapi.7
TESTS += tests/release/man_test.sh
EXTRA_DIST += tests/release/man_test.sh

# Each further function in a page's NAME line gets a link to it. This prints "PAGE LINK" for each.
list_man_links = (cd $(srcdir) && $(AWK) 'FNR > 1 && previous == ".SH NAME" { gsub(/,/, ""); \
	for (i = 2; $$i ~ /^anypapi_/; i++) print $$1 ".3", $$i ".3" } { previous = $$0 }' $(api_pages))

.PHONY: install-man-links uninstall-man-links
install-data-local: install-man-links
install-man-links:
	$(MKDIR_P) '$(DESTDIR)$(mandir)/man3'
	$(list_man_links) | while read page link; do \
	    ln -sf $$page '$(DESTDIR)$(mandir)/man3/'$$link || exit; \
	done

uninstall-local: uninstall-man-links
uninstall-man-links:
	$(list_man_links) | while read page link; do \
	    rm -f '$(DESTDIR)$(mandir)/man3/'$$link || exit; \
	done

# Automake leaves the directories that it made. Those named after the package are ours alone.
uninstall-hook:
	for directory in '$(cmakedir)' '$(pkgincludedir)' '$(pkglibdir)' '$(pkgdatadir)' '$(docdir)'; do \
	    test ! -d "$(DESTDIR)$$directory" || \
	    find "$(DESTDIR)$$directory" -depth -type d -empty -delete || exit; \
	done
