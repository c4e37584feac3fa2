#!/usr/bin/env bash
# Unpacks the release archive of the action's version. Without one, gives the key under which a build is cached.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$GITHUB_ACTION_PATH/scripts/common.sh"

name=$(archive_name)
url=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$(version)/$name.tar.gz
download() {
    curl --fail --silent --location --retry 3 --max-time 300 --remote-name "$1"
}

mkdir -p "$RUNNER_TEMP/comgen" "$RUNNER_TEMP/comgen-download"
cd "$RUNNER_TEMP/comgen-download"
# A branch may be ahead of the release that its version number names, so only a tag or a pinned commit takes it.
is_release() {
    [[ $ACTION_REF == "v$(version)" ]] ||
        [[ $ACTION_REF =~ ^[0-9a-f]{40}$ && $(GIT_TERMINAL_PROMPT=0 git ls-remote "$GITHUB_SERVER_URL/$ACTION_REPOSITORY" \
            "refs/tags/v$(version)" "refs/tags/v$(version)^{}" 2>/dev/null) == *"$ACTION_REF"* ]]
}
if is_release && download "$url" && download "$url.sha256"; then
    sha256 --check "$name.tar.gz.sha256"
    tar --extract --gzip --strip-components 1 --directory ../comgen --file "$name.tar.gz"
else
    cd "$root"
    sources=$(find Cargo.toml Cargo.lock src hooks models/model.json -type f | LC_ALL=C sort | xargs cat | sha256)
    echo "cache-key=$name-${ImageOS:-}-${sources%% *}" >>"$GITHUB_OUTPUT"
fi
