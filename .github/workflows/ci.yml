name: CI
on:
  push: {branches: [main]}
  pull_request:
permissions: {contents: read}
concurrency: {group: "ci-${{ github.ref }}", cancel-in-progress: true}
jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with: {path: azkctl, persist-credentials: false}
      # Azure's specs and recordings are no part of the project, and in CI the tests that need them fail without them.
      - name: Check out the shared material
        uses: actions/checkout@v4
        with:
          repository: ${{ vars.SHARED_REPOSITORY }}
          token: ${{ secrets.SHARED_TOKEN || github.token }}
          path: shared
          persist-credentials: false
      - name: Cache the compiler, the libraries and the linters
        uses: actions/cache@v4
        with:
          path: azkctl/.pixi
          key: tools-${{ hashFiles('azkctl/pixi.toml') }}
      - name: Cache the compiler's output
        uses: actions/cache@v4
        with:
          path: ccache
          key: ccache-${{ hashFiles('azkctl/pixi.toml') }}-${{ github.sha }}
          restore-keys: ccache-${{ hashFiles('azkctl/pixi.toml') }}-
      # .ci/run is written for root on Debian, and its sandboxes need a privileged container.
      - name: Run .ci/run
        run: >
          docker run --rm --privileged --volume "$PWD:/ci" --workdir /ci/azkctl
          --env CCACHE_DIR=/ci/ccache --env CCACHE_MAXSIZE=1G debian:12 sh -ec '
          apt-get update -qq; apt-get install -qq --no-install-recommends ca-certificates curl git;
          git config --global safe.directory /ci/azkctl; .ci/run'
      - name: Let the runner read the caches that root has written
        run: sudo chown -R "$(id -u)" azkctl/.pixi ccache
