#!/usr/bin/env bash
# Runs the tests tagged "models" against a real llama-server on loopback, serving a tiny model.
# Arguments replace the packages given to go test.
set -euo pipefail
cd "$(dirname "$0")/.."
(($#)) || set -- ./tools/syl-model ./tools/syl-agent

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/syl-dev/models
server=llama-server python=python3
if ! command -v "$server" >/dev/null || ! "$python" -c 'import gguf' 2>/dev/null; then
	python=$prefix/bin/python3
	command -v "$server" >/dev/null || server=$prefix/bin/llama-server
	if ! command -v "$server" >/dev/null || ! "$python" -c 'import gguf' 2>/dev/null; then
		if ! command -v micromamba >/dev/null; then
			echo "make test-models needs micromamba, to get llama.cpp from conda-forge; or put llama-server on PATH and pip install gguf" >&2
			exit 1
		fi
		packages=(gguf)
		command -v llama-server >/dev/null || packages+=('llama.cpp=*=cpu*')
		echo "make test-models: installing ${packages[*]} from conda-forge into $prefix" >&2
		micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "${packages[@]}"
	fi
fi

work=$(mktemp -d)
pid='' waited=0
trap '[[ -z $pid ]] || { kill "$pid" 2>/dev/null && wait "$pid"; } || true; rm -rf "$work"' EXIT
"$python" scripts/models/tiny.py "$work/tiny.gguf" scripts/models/chat.jinja
: >"$work/log"
"$server" --model "$work/tiny.gguf" --jinja --host 127.0.0.1 --port 0 --ctx-size 131072 --parallel 1 --threads 1 --temp 0 >"$work/log" 2>&1 &
pid=$!

until address=$(grep -oP 'listening on \Khttp://127\.0\.0\.1:\d+' "$work/log"); do
	if ! kill -0 "$pid" 2>/dev/null || ((++waited > 1200)); then
		cat "$work/log" >&2
		echo "llama-server did not start" >&2
		exit 1
	fi
	sleep 0.1
done

SYL_TEST_LLAMA_URL=$address CGO_ENABLED=0 go test -trimpath -count=1 -tags models -run 'LlamaServer|RealServer' "$@"
