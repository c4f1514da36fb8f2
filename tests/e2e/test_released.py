"""What the last release stored still opens."""

import shutil

from conftest import CloudUser


def test_the_released_clusters_are_known_and_settle_with_one_apply(tmp_path, shared):
    released = shared / "released" / "1124eff"
    shutil.copytree(released / "local", tmp_path / "state" / "local")
    user = CloudUser(tmp_path, "--no-kubernetes")
    try:
        files = sorted(released.glob("*.yaml"))
        assert len(files) == 6
        for file in files:
            assert {action for action, _ in user.changes("-f", file, "--infra-only")} <= {"update"}, file.name
            user.azkctl("apply", "-f", file, "--yes", "--infra-only")
            user.azkctl("plan", "-f", file, "--infra-only", "--exit-code")
    finally:
        user.close()
