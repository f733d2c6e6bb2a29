#!/bin/sh
# Rebuilds these Intel native binaries from modules/kernel-a.spvasm. Needs spirv-as and ocloc; the
# committed ones come from Debian 12's ocloc, 22.43.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
spirv-as --target-env spv1.2 "$here/../modules/kernel-a.spvasm" -o kernel.spv

build() {
    name=$1
    shift
    ocloc compile -q -spirv_input -file kernel.spv -output_no_suffix -output "$name" "$@"
    cp "$name" "$here/$name.bin"
}

build skl -device skl
build dg2 -device dg2
build pvc -device pvc
build skl-no-ir -device skl -exclude_ir
build dg1-no-ir -device dg1 -exclude_ir
build dg1-zebin-no-ir -device dg1 -exclude_ir --format zebin
build fat-skl-tgllp -device skl,tgllp
build fat-skl-dg1 -device skl,dg1
build fat-skl-dg1-no-ir -device skl,dg1 -exclude_ir
