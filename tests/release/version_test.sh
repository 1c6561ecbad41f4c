#!/bin/bash
# Whatever names the version names the header's.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
cd "$SOURCE_DIR" || exit
version=$(sed -n 's/^#define ANYPAPI_VERSION "\(.*\)"/\1/p' include/anypapi/base.h)
has "$version" '^[0-9]+\.[0-9]+\.[0-9]+$'

# These are read before configure has run, so they repeat it.
equal "$(head -n 1 NEWS)" "$version"
equal "$(sed -n '1s/^anypapi (\(.*\)) .*/\1/p' debian/changelog)" "$version"
equal "$(sed -n 's/^ *version("\([^"]*\)".*/\1/p' packaging/spack/packages/anypapi/package.py)" "$version"

equal "$(sed -n 's/^Version: //p' "$BUILD_DIR/packaging/anypapi.pc")" "$version"
for target in install-man install-data-hook install-modulefile; do
    run 0 env MAKEFLAGS= make -s -C "$BUILD_DIR" $target DESTDIR="$scratch" mandir=/man modulefiledir=/modules
done
equal "$(grep -L "^\.TH .*\"anypapi $version\"" "$scratch"/man/*/* 2>&1)" ""
has "$(<"$scratch/modules/anypapi/$version")" "^module-whatis .anypapi $version:"

finish
