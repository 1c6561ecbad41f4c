EXTRA_DIST += .clang-format .clang-tidy docs scripts packaging/abi packaging/spack \
	tests/release/CMakeLists.txt tests/release/count_faults.c tests/release/fresh-root \
	tests/release/run tests/release/steps.bash tests/musl

# Not the whole of debian/, in which a package build leaves its files.
EXTRA_DIST += debian/changelog debian/control debian/copyright debian/not-installed debian/rules \
	debian/source/format debian/anypapi.docs debian/anypapi.examples debian/anypapi.install \
	debian/anypapi-papi.install debian/anypapi-simulator.install \
	debian/anypapi-simulator.lintian-overrides debian/libanypapi-dev.install debian/libanypapi0.install

# "rpmbuild -tb" looks for the spec in the tarball.
EXTRA_DIST += packaging/anypapi.spec.in
dist-hook:
	sed 's|[@]version@|$(VERSION)|' $(srcdir)/packaging/anypapi.spec.in >$(distdir)/anypapi.spec

# The module file is named after the version, and names the directories of this very install.
modulefiledir = $(datadir)/modulefiles
EXTRA_DIST += packaging/modulefile.in

.PHONY: install-modulefile uninstall-modulefile
install-data-local: install-modulefile
install-modulefile:
	$(MKDIR_P) '$(DESTDIR)$(modulefiledir)/anypapi'
	sed -e 's|[@]prefix@|$(prefix)|' -e 's|[@]bindir@|$(bindir)|' -e 's|[@]libdir@|$(libdir)|' \
	    -e 's|[@]includedir@|$(includedir)|' -e 's|[@]mandir@|$(mandir)|' \
	    -e 's|[@]version@|$(VERSION)|' $(srcdir)/packaging/modulefile.in \
	    >'$(DESTDIR)$(modulefiledir)/anypapi/$(VERSION)'
	chmod 644 '$(DESTDIR)$(modulefiledir)/anypapi/$(VERSION)'

uninstall-local: uninstall-modulefile
uninstall-modulefile:
	rm -f '$(DESTDIR)$(modulefiledir)/anypapi/$(VERSION)'

# In a directory such as /usr/local/lib, glibc's loader finds only the libraries that its cache lists.
update_loader_cache = PATH=$$PATH:/sbin:/usr/sbin; \
	if test -z '$(DESTDIR)' && test -w /etc/ld.so.cache; then \
	    ldconfig -vNX 2>/dev/null | sed -n 's|^\(/[^:]*\):.*|\1|p' | while read -r directory; do \
	        test ! "$$directory" -ef '$(libdir)' || ldconfig || exit; \
	    done; \
	fi
install-exec-hook:
	$(update_loader_cache)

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
release_tests = tests/release/how_to_test.sh tests/release/man_test.sh tests/release/version_test.sh
TESTS += $(release_tests)
EXTRA_DIST += $(release_tests)

# Each installed page gets the version in its footer.
install-data-hook:
	for page in $(dist_man_MANS); do \
	    installed='$(DESTDIR)$(mandir)'/man$${page##*.}/$${page##*/}; \
	    test ! -f "$$installed" || \
	    sed -i '/^\.TH /s/"anypapi"/"anypapi $(VERSION)"/' "$$installed" || exit; \
	done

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
	for directory in '$(cmakedir)' '$(pkgincludedir)' '$(pkglibdir)' '$(pkgdatadir)' '$(docdir)' \
	    '$(pkglibexecdir)' '$(modulefiledir)/anypapi'; do \
	    test ! -d "$(DESTDIR)$$directory" || \
	    find "$(DESTDIR)$$directory" -depth -type d -empty -delete || exit; \
	done
	$(update_loader_cache)
