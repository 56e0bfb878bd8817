#!/usr/bin/env bash
# Runs each scripts/demo/*.sh, or those named, in one scratch folder and with syl folders of their own.
# A demo is sourced here, and shows each command before it runs with: step 'COMMAND LINE'
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d /tmp/syl-demo.XXXXXX)
chmod 711 "$scratch"
export PATH=${SYL_BIN:-$root/bin}:$PATH SYL_RUN=demo SYL_SESSION=demo
export SYL_CONFIG_DIR=$scratch/config SYL_STATE_DIR=$scratch/state SYL_RUNTIME_DIR=$scratch/run
mkdir "$scratch/work"
cd "$scratch/work"

step() {
	if [[ -t 1 ]]; then printf '\n\033[1m$ %s\033[0m\n' "$1"; else printf '\n$ %s\n' "$1"; fi
	eval "$1"
}

for demo in "$root"/scripts/demo/*.sh; do
	name=$(basename "$demo" .sh)
	if (($# == 0)) || [[ " $* " == *" ${name#*-} "* ]]; then
		# shellcheck source=/dev/null
		(source "$demo")
	fi
done
step 'syl-ledger show --text'
printf '\nThe files are in %s\n' "$scratch/work"
