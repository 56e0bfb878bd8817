#!/usr/bin/env bash
# Tidies each module on its own, as someone who builds it outside the workspace would.
set -euo pipefail
cd "$(dirname "$0")/.."
for module in lib tools mcp bench; do
	(cd "$module" && GOWORK=off go mod tidy "$@")
done
