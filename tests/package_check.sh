#!/usr/bin/env bash
# Installs duepost as a user would, and runs it outside the checkout. The git URL gives HEAD.
set -euo pipefail
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH

install() {
    [ -d "$1" ] || "$root/.venv/bin/python" -m venv "$1"
    "$1/bin/pip" install --quiet --no-compile "$2"
}

"$root/.tools/uv/bin/uv" build --quiet --wheel --python "$root/.venv/bin/python" -o dist "$root"
wheel=$(echo "$work"/dist/*.whl)

echo "The wheel, without the extra"
install bare "$wheel"
bare/bin/duepost --help >/dev/null
bare/bin/python -c 'import duepost; duepost.schedule, duepost.Client'
if said=$(bare/bin/duepost demo 2>&1) || [[ $said != *"[local]"* || $said == *Traceback* ]]; then
    echo "duepost demo should fail and name the [local] extra, but said: $said" >&2
    exit 1
fi

echo "The wheel, with [local]"
install wheel "${wheel}[local]"
wheel/bin/duepost demo

echo "The git URL, with [local]"
# Older pips refuse a URL that has no host.
install git "duepost[local] @ git+file://localhost${root// /%20}"
git/bin/duepost demo
