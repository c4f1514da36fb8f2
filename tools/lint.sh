#!/usr/bin/env bash
# Every static check. Run it as ./dev lint, which provides the tools and a configured build folder.
set -euo pipefail

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

python3 tools/check_includes.py
files '*.cc' '*.h' | xargs -0 clang-format --dry-run --Werror
files '*.sh' dev .ci/run | xargs -0 shellcheck
ruff check --quiet
ruff format --check --quiet
mypy --strict tools local/addons/disk_plugin.py

# Each folder is one translation unit, so these cover every source and test. The largest go first.
ninja -C build build.ninja >/dev/null
python3 -c 'import json; print(*(unit["file"] for unit in json.load(open("build/compile_commands.json"))), sep="\n")' |
  xargs -d '\n' ls -S | xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy -p build --quiet --config-file .clang-tidy --extra-arg=-Wno-error
