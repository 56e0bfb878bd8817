#!/usr/bin/env bash
# Installs what a make target needs: scripts/deps.sh demo|test|lint|bench|soak|eval|test-release
#
# Each line of scripts/deps/*.txt is "TARGETS PROBE PACKAGE": the targets that need it, with commas; a
# program on PATH or a file that proves it present; and its Debian package. "npm" in place of a probe
# names a folder whose package-lock.json is to be installed.
set -euo pipefail
cd "$(dirname "$0")/.."
target=$1

missing=()
npm_dirs=()
while read -r targets probe package; do
	[[ ,$targets, == *,$target,* ]] || continue
	if [[ $probe == npm && $package == */* ]]; then
		npm_dirs+=("$package")
	elif ! PATH=$PATH:/usr/sbin:/sbin command -v "$probe" >/dev/null && ! compgen -G "$probe" | grep -q ^/; then
		[[ " ${missing[*]} " == *" $package "* ]] || missing+=("$package")
	fi
done < <(cat scripts/deps/*.txt)

if ((${#missing[@]})); then
	as_root=()
	((EUID == 0)) || as_root=(sudo)
	if ! command -v apt-get >/dev/null; then
		echo "make $target needs these packages (Debian's names); install them and run it again: ${missing[*]}" >&2
		exit 1
	fi
	echo "make $target: installing ${missing[*]}" >&2
	if ! "${as_root[@]}" true; then
		echo "That needs root. Have this run, and then run make $target again:" >&2
		echo "    apt-get install --no-install-recommends ${missing[*]}" >&2
		exit 1
	fi
	"${as_root[@]}" apt-get update -qq
	"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
fi

for dir in "${npm_dirs[@]}"; do
	if [[ ! $dir/node_modules/.package-lock.json -nt $dir/package-lock.json ]]; then
		echo "make $target: installing the npm packages of $dir" >&2
		(cd "$dir" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error)
	fi
done
