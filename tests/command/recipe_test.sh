#!/bin/bash
# The project in examples/benchmarks, compared with its parent commit as its workflow does.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
needs simulator no-sanitizer shared cmake git
use_built_command
unset ANYPAPI_{EVENTS,METRICS,OUTPUT,REGIONS,SCOPE,SIM_CACHES} GIT_{DIR,WORK_TREE,INDEX_FILE} MAKEFLAGS
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1

# The build stands in for an install.
export anypapi_DIR=$scratch
cat >anypapi-config.cmake <<END
add_library(anypapi::anypapi SHARED IMPORTED)
set_target_properties(anypapi::anypapi PROPERTIES IMPORTED_LOCATION "$BUILD_DIR/lib/.libs/libanypapi.so"
    INTERFACE_INCLUDE_DIRECTORIES "$SOURCE_DIR/include")
END
commit() { git add -A && git -c user.name=test -c user.email=test@localhost commit -qm "$1"; }

# As in most projects, the code that is measured lies outside the benchmarks' directory.
holds git init -q project
cp -r "$SOURCE_DIR/examples/benchmarks" project
chmod -R u+w project
cd project/benchmarks || exit
mv benchmarks.c ..
sed -i 's| benchmarks.c| ../benchmarks.c|; s/(name sort search format)/(name sort search)/' CMakeLists.txt
holds commit "Two benchmarks"
sed -i 's/(name sort search)/(name sort search format)/' CMakeLists.txt
holds commit "Add a third"
run 0 ./compare.sh
has "$out" '^\*\*Within every limit'
has "$out" '^\| .format. .* no calls before'

sed -i 's/    qsort(numbers, COUNT, .*/&\n    qsort(numbers, COUNT \/ 20, sizeof *numbers, compare);/' ../benchmarks.c
holds commit "Sort a little more"
run 3 ./compare.sh
equal "$(grep -c '^- ' <<<"$out")" 1
has "$out" '^- .instructions=0.5%. in .sort.: .\+[0-9.]+%, from [0-9.]+/item'

finish
