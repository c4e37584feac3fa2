#!/usr/bin/env bash
# Runs `comgen review` with the action's inputs.
set -euo pipefail

arguments=(review)
[[ $INPUT_FAIL != true ]] || arguments+=(--fail)
[[ -z $INPUT_MIN_CONFIDENCE ]] || arguments+=("--min-confidence=$INPUT_MIN_CONFIDENCE")
[[ -z $INPUT_CONFIG ]] || arguments+=("--config=$INPUT_CONFIG")

# In a container, another user owns the checkout. This trusts that one folder, for this one command.
trusted=$RUNNER_TEMP/comgen-download/gitconfig
git config --file "$trusted" include.path "${GIT_CONFIG_GLOBAL:-$HOME/.gitconfig}"
git config --file "$trusted" safe.directory "$(pwd -P)"
GIT_CONFIG_GLOBAL=$trusted exec "$RUNNER_TEMP/comgen/comgen" "${arguments[@]}"
