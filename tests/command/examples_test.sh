#!/bin/bash
# Each example counts what it can here, and says why it cannot count the rest.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
# shellcheck source=tests/command/examples.bash
. "$SOURCE_DIR/tests/command/examples.bash"
use_built_command

for name in "${examples[@]}"; do
    [ ! -e "$SOURCE_DIR/examples/$name.cpp" ] || can "$name" cxx || continue
    run 0 "$BUILD_DIR/examples/$name"
    check_example "$name" "$err"$'\n'"$out"
done

finish
