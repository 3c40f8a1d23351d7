#!/usr/bin/env bash
# Runs tests with Cargo's new build layout: those that touch cargo, or those that the arguments give vitest.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A sandbox gets none of our variables, so the switch goes in a wrapper, in a copy of the toolchain.
sysroot=$(rustc --print sysroot)
toolchain=$work/toolchain
mkdir -p "$toolchain/bin" "$toolchain/lib"
copy() { cp -al "$@" 2>/dev/null || cp -a --remove-destination "$@"; }
copy "$sysroot"/bin/{cargo,rustc,rustdoc,rustfmt} "$toolchain/bin"
copy "$sysroot"/lib/{librustc_driver*,libLLVM*,rustlib} "$toolchain/lib"
# Of `bin`, an agent's sandbox shows only the programs that it knows.
mv "$toolchain/bin/cargo" "$toolchain/lib/cargo"
cat >"$toolchain/bin/cargo" <<'WRAPPER'
#!/bin/sh
RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT=true exec "${0%/*}/../lib/cargo" "$@"
WRAPPER
chmod +x "$toolchain/bin/cargo"
export PATH=$toolchain/bin:$PATH XDG_CACHE_HOME=$work/cache

cargo new --quiet --lib --vcs none "$work/probe"
cargo check --quiet --manifest-path "$work/probe/Cargo.toml" --target-dir "$work/target"
if [ -d "$work/target/debug/deps" ]; then
  echo "$(cargo -V) does not offer the new build layout, so no test was run with it."
  exit 0
fi

[ $# -gt 0 ] || set -- src/mutate src/cargo src/sandbox src/evaluate/task src/curation test/real-crates.test.ts
npx vitest run "$@"
