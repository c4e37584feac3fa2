#!/usr/bin/env bash
# Builds comgen, unless the cache has restored it.
set -euo pipefail

if [[ ! -e $RUNNER_TEMP/comgen/comgen && ! -e $RUNNER_TEMP/comgen/comgen.exe ]]; then
    bash "$GITHUB_ACTION_PATH/scripts/bundle" "$RUNNER_TEMP/comgen"
fi
