#!/usr/bin/env bash
# Lays syl out under a prefix: scripts/install.sh BIN DESTDIR PREFIX [NATIVE_BIN]
# Man pages and completions come from running the binaries, so those for another processor need NATIVE_BIN.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022
prefix=${3/#\~/$HOME}
root=$2$prefix

install -D -m 755 -t "$root/bin" "$1"/syl-*
CGO_ENABLED=0 go run -trimpath ./tools/internal/reference share "${4:-$1}" "$root/share"
CGO_ENABLED=0 go run -trimpath ./tools/syl-desktop/gnome/pack "$root/share/syl"
install -D -m 644 -t "$root/share/doc/syl" README.md
install -D -m 644 tools/syl-panel/web/xterm/LICENSE "$root/share/doc/syl/LICENSE.xterm.js"
install -D -m 644 -t "$root/share/doc/syl/docs" docs/*.*
install -D -m 644 -t "$root/share/syl/skills/syl" docs/skills/syl/SKILL.md
install -D -m 644 -t "$root/share/syl/machine" scripts/machine/*
sed -i "s|=/usr/bin/syl-|=$prefix/bin/syl-|" "$root"/share/syl/machine/*.service
