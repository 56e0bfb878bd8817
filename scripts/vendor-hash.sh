#!/usr/bin/env bash
# Writes the hash of the vendored modules into flake.nix. Run it when a dependency changes.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go work vendor -o "$work/vendor"
hash=$(nix --extra-experimental-features nix-command hash path "$work/vendor")
sed -i "s|vendorHash = \".*\"|vendorHash = \"$hash\"|" flake.nix
