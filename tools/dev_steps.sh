# shellcheck shell=sh
# The steps that ./dev and the parts of the soak are made of. Both read this file from the top of the checkout.

has() { command -v "$1" >/dev/null 2>&1; }

# Installs one of pixi.toml's environments, and prints its folder.
environment() { pixi run --manifest-path pixi.toml --environment "$1" printenv CONDA_PREFIX; }

# build PRESET FOLDER TARGET... A second build in the same folder waits for the first.
build() (
  preset=$1 folder=$2
  shift 2
  mkdir -p "$folder"
  exec 9>"$folder/lock"
  flock 9
  [ -f "$folder/build.ninja" ] || cmake --preset "$preset" --log-level=WARNING >/dev/null
  cmake --build "$folder" --parallel "$(nproc)" --target "$@"
)

isolated() { python3 tools/isolated.py "$@"; }

# The tests run side by side, each worker in a network namespace of its own. A file or a class stays together.
end_to_end() {
  isolated pytest --dist loadscope --no-loadscope-reorder \
    --tx "$((2 * $(nproc)))*popen//python=python3 tools/isolated.py python3" "$@"
}

unit_tests() { isolated nice ctest --parallel "$(nproc)" --output-on-failure --no-tests=error --test-dir "$@"; }

# sandbox_image FOLDER. Making the image needs the network, so it is done before the tests are cut off from that.
sandbox_image() { if [ "$(id -u)" = 0 ] && has mmdebstrap; then "$1/azkctl-local" image; fi; }

# sanitized PRESET TEST... TSan's memory layout does not survive the wider address randomisation of newer kernels.
sanitized() {
  preset=$1
  shift
  build "$preset" "build/$preset" "$@"
  isolated setarch -R ctest --test-dir "build/$preset" --output-on-failure --no-tests=error -R "^($(echo "$@" | tr ' ' '|'))\\."
}

# package [GIT_URL [BRANCH_OR_TAG]]. Given a branch's name as a revision, rattler-build checks out nothing.
package() {
  commit=
  if [ $# -gt 0 ]; then commit=$(git ls-remote -- "$1" "${2:-HEAD}" "${2:-HEAD}^{}" | tail -n 1 | cut -f 1); fi
  if [ $# -gt 0 ] && [ -z "$commit" ]; then echo "dev: cannot find ${2:-HEAD} at $1" >&2 && exit 1; fi
  builder=$(environment package)
  AZKCTL_GIT_URL=${1:-} AZKCTL_GIT_COMMIT=$commit "$builder/bin/rattler-build" build --experimental \
    --recipe packaging/recipe.yaml --channel conda-forge --output-dir build/package
}
