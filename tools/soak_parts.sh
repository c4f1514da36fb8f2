# shellcheck shell=sh
# The parts of ./dev soak. The runner finds each function `part_NAME`, with the comment above it as its summary,
# and starts them in this order. It counts the tests from the reports that pytest and GoogleTest write.
#
# A part names the test files and pages that it reads, if need be in a comment: it runs again when one of them changes.

. tools/dev_steps.sh

export AZKCTL_SOAK=1 AZKCTL_FUZZ_SECONDS="${AZKCTL_FUZZ_SECONDS:-600}"

programs() { build release build azkctl azkctl-local; }
programs_and_sandboxes() { programs && sandbox_image build; }

# The sanitizers make the tests several times slower, so they get the usual number of rounds.
usual_rounds() { unset AZKCTL_SOAK AZKCTL_FUZZ_SECONDS; }

# Every kill point and 84 runs with faults for each change, on a simulated clock.
part_simulation() {
  build release build simulation_test # From tests/simulation.
  isolated build/tests/simulation_test
}

# Backups and restores of kubeadm clusters in sandboxes.
part_restores() {
  programs_and_sandboxes
  isolated pytest -s tests/e2e/test_disaster.py
}

# Tenants in sandboxes: changes, upgrades, backups and restores.
part_tenants() {
  programs_and_sandboxes
  isolated pytest -s tests/e2e/test_hosted.py::TestDayTwo tests/e2e/test_hosted.py::TestRestore
}

# Clusters that the last release has built, and this code then takes over.
part_released() {
  programs_and_sandboxes
  [ -d build/released ] || { mkdir build/released && git archive 1124eff | tar -x -C build/released; }
  (cd build/released && build debug build/debug azkctl)
  isolated env AZKCTL_RELEASED="$PWD/build/released/build/debug/azkctl" pytest tests/e2e/test_released.py
}

# kubeadm clusters from Konvoy's file and behind a proxy, and the local cloud's controllers.
part_kubeadm() {
  programs_and_sandboxes
  isolated pytest tests/e2e/test_self_managed.py::TestKonvoy tests/e2e/test_stand_ins.py tests/e2e/test_proxy.py
}

# Upgrades and rolls of kubeadm clusters under load, from the Kubernetes minor before.
part_upgrades() {
  programs
  earlier=$(environment earlier)
  export AZKCTL_OTHER_KUBERNETES="$earlier/bin"
  sandbox_image build
  isolated pytest tests/e2e/test_upgrades.py
}

# The machines' scripts on Debian 13, and with containerd 2.
part_systems() {
  programs
  for system in debian-13 containerd-2; do (export AZKCTL_SANDBOX_SYSTEM=$system && sandbox_image build); done
  isolated pytest tests/e2e/test_systems.py
}

# Changes of AKS clusters under load, Entra, and secrets in every output.
part_aks() {
  programs
  isolated pytest tests/e2e/test_day_two.py tests/e2e/test_identity.py tests/e2e/test_secrets.py
}

# The manual's commands, also those that boot machines.
part_manual() {
  programs_and_sandboxes
  tofu=$(environment tofu)
  export AZKCTL_TOFU="$tofu/bin/tofu"
  isolated pytest tests/e2e/test_manual.py # Of README.md, ARCHITECTURE.md, CHANGELOG.md and docs.
}

# ./dev azure-smoke, against the local cloud.
part_smoke() {
  programs_and_sandboxes
  # It is made of tools/azure_smoke.py, tools/smoke_trial.py, tools/smoke_checks.py and tools/smoke.
  isolated pytest tests/e2e/test_azure_smoke.py
}

# Imports, exports and adoption with real Terraform and OpenTofu, and with az if that is on PATH.
part_terraform() {
  programs
  peers=$(environment peers)
  # The clients are set up as in docs/tasks/other-clients.md.
  isolated env AZKCTL_PEERS="$peers" pytest tests/e2e/test_expressions.py tests/e2e/test_export.py \
    tests/e2e/test_adopt.py tests/e2e/test_provisioner.py tests/e2e/test_other_clients.py tests/e2e/test_operations.py \
    tests/e2e/test_spoke.py tests/e2e/test_check_aks.py
}

# What `review` foretells, beside what real Terraform then does.
part_review() {
  programs
  peers=$(environment peers)
  isolated env AZKCTL_PEERS="$peers" pytest tests/e2e/test_terraform_review_soak.py
}

# The rehearsal of 500 changes, beside the real scheduler and eviction API.
part_rehearsal() {
  programs
  isolated pytest -s tests/e2e/test_rehearsal_differential.py
}

# `fit` on 2,000 cases, beside the real scheduler.
part_scheduler() {
  programs
  isolated pytest tests/e2e/test_fit_differential.py
}

# Add-ons with Helm 3.
part_helm3() {
  programs
  earlier=$(environment earlier)
  mkdir -p build/helm3 && ln -sf "$earlier/bin/helm" build/helm3/
  isolated env PATH="$PWD/build/helm3:$PATH" pytest tests/e2e/test_addons.py tests/e2e/test_losses.py \
    -k 'not failed_at_its_webhook' # Helm 3 installs a webhook last, so that attempt does not fail.
}

# The backup program against Microsoft's emulator of Blob storage. It needs npm.
part_blobs() {
  programs
  npm install --silent --no-package-lock --prefix build/azurite azurite@3.35.0
  isolated env AZKCTL_AZURITE="$PWD/build/azurite/node_modules/.bin/azurite-blob" pytest tests/e2e/test_machine_programs.py
}

# The conda package, built from the last commit's git URL and installed outside the checkout.
part_package() {
  git diff --quiet HEAD -- . ':!*.md' || { echo "The package is built from the last commit, so commit first." && exit 1; }
  rm -rf build/package/linux-64
  package "file://$PWD"
  elsewhere=$(mktemp -d)
  trap 'rm -rf "$elsewhere"' EXIT
  pixi init --quiet --channel "file://$PWD/build/package" --channel conda-forge "$elsewhere"
  pixi add --quiet --manifest-path "$elsewhere/pixi.toml" azkctl
  isolated env AZKCTL_PACKAGE="$elsewhere/.pixi/envs/default" pytest tests/e2e/test_installation.py
}

# The unit and simulation tests under ASan and UBSan.
part_asan_units() {
  usual_rounds
  build asan build/asan tests # Also from tests/simulation.
  # ASan's frames are several times as large. Without it, the deepest expression allowed takes under 2 MiB of stack.
  prlimit --pid $$ --stack=$((32 * 1024 * 1024))
  unit_tests build/asan --exclude-regex '^simulation_test'
  # This would outlast CTest's time limit. The test that is left out runs only with the soak's rounds.
  # ASan keeps every distinct stack that allocates. At full depth they fill gigabytes here, and slow it more and more.
  isolated env ASAN_OPTIONS=malloc_context_size=4 build/asan/tests/simulation_test --gtest_filter='-AtScale.Hundreds*'
}

# Whole commands and the local cloud under ASan and UBSan.
part_asan_commands() {
  usual_rounds
  build asan build/asan azkctl azkctl-local
  sandbox_image build/asan
  isolated env AZKCTL_BUILD="$PWD/build/asan" pytest tests/e2e/test_addons.py tests/e2e/test_commands.py \
    tests/e2e/test_kubernetes.py tests/e2e/test_self_managed.py::TestFlex
}

# The concurrent code, whole commands and the local cloud under TSan.
part_tsan() {
  usual_rounds
  sanitized tsan core_test engine_test http_test
  # In the simulation tests the threads take turns, and so cannot race. Here they run on the real clock.
  build tsan build/tsan azkctl azkctl-local
  sandbox_image build/tsan
  # The reports go to files, since no test reads the local cloud's exit code.
  export TSAN_OPTIONS="log_path='$PWD/build/soak/tsan/race'"
  isolated env AZKCTL_BUILD="$PWD/build/tsan" setarch -R pytest tests/e2e/test_commands.py \
    tests/e2e/test_kubernetes.py tests/e2e/test_many_clusters.py tests/e2e/test_getting_in.py
  ! cat build/soak/tsan/race.* 2>/dev/null
}

# Fuzzes the reading and checking of cluster.yaml, under ASan and UBSan.
part_fuzz_file() {
  build asan build/asan fuzz_test
  isolated build/asan/tests/fuzz_test
}

# Fuzzes Terraform's expressions, under ASan and UBSan.
part_fuzz_expressions() {
  build asan build/asan convert_test
  isolated build/asan/tests/convert_test --gtest_filter='Fuzz.NoExpression*'
}

# Fuzzes the import of Terraform folders, under ASan and UBSan.
part_fuzz_terraform() {
  build asan build/asan convert_test
  isolated build/asan/tests/convert_test --gtest_filter='Fuzz.NoConfiguration*'
}

# Fuzzes the import of Konvoy's file, under ASan and UBSan.
part_fuzz_konvoy() {
  build asan build/asan convert_test
  isolated build/asan/tests/convert_test --gtest_filter='Fuzz.NoKonvoyFile*'
}
