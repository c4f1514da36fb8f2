#!/usr/bin/env bash
# Every static check. Run it as ./dev lint, which provides the tools.
set -euo pipefail

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

python3 tools/check_includes.py
files '*.cc' '*.h' | xargs -0 clang-format --dry-run --Werror
files '*.sh' dev .ci/run | xargs -0 shellcheck
actionlint
ruff check --quiet
ruff format --check --quiet
mypy --strict tools local/addons/disk_plugin.py src/bootstrap/*.py

cmake --preset debug -B build/lint -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON --log-level=ERROR >/dev/null
clang++-22 --gcc-toolchain="$CONDA_PREFIX" --sysroot="$(g++ -print-sysroot)" -isystem "$CONDA_PREFIX/include" \
  -std=c++23 -fPIE -DFMT_SHARED -D_GLIBCXX_ASSERTIONS -fpch-instantiate-templates \
  -x c++-header tools/lint_prelude.h -o build/lint/prelude.pch

# Each folder is one translation unit, so these cover every source and test. The largest go first.
python3 -c 'import json; print(*(unit["file"] for unit in json.load(open("build/lint/compile_commands.json"))), sep="\n")' |
  xargs -d '\n' ls -S | xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy -p build/lint --quiet --config-file .clang-tidy \
  --extra-arg=-Wno-error --extra-arg=-fPIE --extra-arg=-include-pch --extra-arg="$PWD/build/lint/prelude.pch"
