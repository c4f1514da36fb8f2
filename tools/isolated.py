#!/usr/bin/env python3
"""Run a command in a network namespace of its own that has only loopback: isolated.py COMMAND [ARGUMENT...]

azkctl's default is real Azure, so the tests, the demo and the benchmarks all run through this. Where the kernel
grants no namespace, HTTPS_PROXY points at a closed loopback port instead, which stops only HTTPS. In CI that is an
error.
"""

import ctypes
import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

CLONE_NEWUSER = 0x10000000
CLONE_NEWNET = 0x40000000
SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1


def unshare(flags: int) -> None:
    """As os.unshare, which Python has only from 3.12."""
    if ctypes.CDLL(None, use_errno=True).unshare(flags) != 0:
        raise OSError(ctypes.get_errno(), "unshare")


def enter_namespace() -> None:
    user, group = os.getuid(), os.getgid()
    if user == 0:
        unshare(CLONE_NEWNET)
    else:
        unshare(CLONE_NEWUSER | CLONE_NEWNET)
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def namespace_is_granted() -> bool:
    """Tries in a child: some systems allow the first step, refuse the next, and leave no way back."""
    child = os.fork()
    if child == 0:
        try:
            enter_namespace()
        except OSError:
            os._exit(1)
        os._exit(0)
    return os.waitpid(child, 0)[1] == 0


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    if namespace_is_granted():
        enter_namespace()
    elif os.environ.get("CI"):
        sys.exit("isolated.py: this machine grants no network namespace")
    else:
        print("isolated.py: no network namespace here; blocking HTTPS by proxy settings instead", file=sys.stderr)
        environment |= {"HTTPS_PROXY": "http://127.0.0.1:9", "NO_PROXY": "127.0.0.1,localhost"}
    os.execvpe(sys.argv[1], sys.argv[1:], environment)


if __name__ == "__main__":
    main()
