#!/usr/bin/env bash
# Lints JavaScript, and checks its JSDoc types: the named files, or all. A file beside a tsconfig.json,
# or one folder below it, is checked as that project says; any other on its own, as a page's script (.js) or Node's (.mjs).
set -euo pipefail
cd "$(dirname "$0")/.."
tools=scripts/js/node_modules
files=("$@")
(($#)) || mapfile -t files < <(find lib tools mcp bench \( -name node_modules -o -name xterm \) -prune -o \( -name '*.js' -o -name '*.mjs' \) -print)

"$tools/.bin/eslint" --config scripts/js/eslint.config.js --max-warnings 0 "${files[@]}"

tsc=("$tools/.bin/tsc" --allowJs --checkJs --noEmit --strict --skipLibCheck)
declare -A projects
for file in "${files[@]}"; do
	folder=$(dirname "$file")
	if [[ -f $folder/tsconfig.json ]]; then
		projects[$folder]=1
	elif [[ -f $folder/../tsconfig.json ]]; then
		projects[$(dirname "$folder")]=1
	elif [[ $file == *.mjs ]]; then
		"${tsc[@]}" --target es2023 --module nodenext --typeRoots "$tools/@types" --types node "$file"
	else
		"${tsc[@]}" --target es2023 --module es2022 --lib esnext,dom,dom.iterable --typeRoots /dev/null "$file"
	fi
done
for project in "${!projects[@]}"; do
	"${tsc[@]}" --project "$project"
done
