#!/bin/sh -e
mkdir -p deps
cp "$RELEASES/$(cat deps.lock).h" deps/fetched.h
if [ -x tools/switch ]; then size=70; else size=1; fi
echo "#define GENERATED $size" > deps/generated.h
