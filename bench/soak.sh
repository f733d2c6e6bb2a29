#!/usr/bin/env bash
# Usage: bench/soak.sh [CYCLES]
# Shows that cycles of create, launch and destroy hold memory flat. Needs libze-dev.
set -euo pipefail
cd "$(dirname "$0")/.."
zesim=${ZESIM:-target/release/zesim}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

cc -O2 bench/soak.c -lze_loader -o "$work/soak"
"$zesim" link cases/inputs/modules/kernel-a.spvasm -o "$work/kernel.spv"
"$zesim" exec -- "$work/soak" "$work/kernel.spv" "${1:-10000}"
