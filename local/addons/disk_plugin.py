"""A CSI node plugin that formats and mounts Azure's data disks: disk_plugin.py REGISTRATION-SOCKET NODE ZONE SLOTS

It runs in a sandbox, on Debian's python3-grpcio. Fields are read and written by their numbers in csi.proto of
container-storage-interface/spec, and in the kubelet's pluginregistration/v1/api.proto.
"""

import os
import socket
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grpc  # type: ignore[import-untyped]

DRIVER = "disk.csi.azure.com"
ENDPOINT = Path("/var/lib/kubelet/plugins") / DRIVER / "csi.sock"


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


class Message:
    """The fields of a request. All of them are varints or have a length."""

    def __init__(self, data: bytes) -> None:
        self.rest = data
        self.numbers: dict[int, int] = {}
        self.parts: dict[int, list[bytes]] = {}
        while self.rest:
            key, value = self.take_varint(), self.take_varint()
            if key & 7 == 0:
                self.numbers[key >> 3] = value
            else:
                self.parts.setdefault(key >> 3, []).append(self.rest[:value])
                self.rest = self.rest[value:]

    def take_varint(self) -> int:
        byte, self.rest = self.rest[0], self.rest[1:]
        return byte if byte < 0x80 else byte & 0x7F | self.take_varint() << 7

    def text(self, number: int) -> str:
        return self.parts.get(number, [b""])[0].decode()

    def message(self, number: int) -> "Message":
        return Message(self.parts.get(number, [b""])[0])

    def mapping(self, number: int) -> dict[str, str]:
        return {entry.text(1): entry.text(2) for entry in map(Message, self.parts.get(number, []))}


def run(*command: str) -> None:
    done = subprocess.run(command, capture_output=True, text=True, timeout=100)
    if done.returncode != 0:
        raise OSError(f"{command[0]}: {done.stderr.strip()}")


def is_mounted(path: str) -> bool:
    return subprocess.run(["mountpoint", "--quiet", path], timeout=100).returncode == 0


def stage(request: Message) -> bytes:
    target, capability = request.text(3), request.message(4)
    if 2 not in capability.parts:
        raise OSError("a sandbox cannot make the loop device that the kubelet needs for volumeMode Block")
    if is_mounted(target):
        return b""
    mount = capability.message(2)
    device = str(Path(f"/dev/disk/azure/scsi1/lun{int(request.mapping(2)['LUN'])}").resolve(strict=True))
    is_blank = subprocess.run(["blkid", "--probe", device], capture_output=True, timeout=100).returncode == 2
    if is_blank:
        run("mkfs", "--type", mount.text(1) or "ext4", "-q", device)
    run("mount", "--options", b",".join([b"defaults", *mount.parts.get(2, [])]).decode(), device, target)
    return b""


def unstage(request: Message) -> bytes:
    if is_mounted(request.text(2)):
        run("umount", request.text(2))
    return b""


def publish(request: Message) -> bytes:
    target = request.text(4)
    if not is_mounted(target):
        os.makedirs(target, exist_ok=True)
        run("mount", "--options", "bind,ro" if request.numbers.get(6) else "bind", request.text(3), target)
    return b""


def unpublish(request: Message) -> bytes:
    unstage(request)
    if os.path.isdir(request.text(2)):
        os.rmdir(request.text(2))
    return b""


def node_info(node: str, zone: str, slots: int) -> bytes:
    keys = [f"topology.{DRIVER}/zone", *(["topology.kubernetes.io/zone"] if zone else [])]
    topology = b"".join(field(1, field(1, key) + field(2, zone)) for key in keys)
    return field(1, node) + field(2, max(slots, 0)) + field(3, topology)


def service(name: str, methods: dict[str, Callable[[Message], bytes]]) -> Any:
    handlers = {
        method: grpc.unary_unary_rpc_method_handler(lambda request, _, answer=answer: answer(Message(request)))
        for method, answer in methods.items()
    }
    return grpc.method_handlers_generic_handler(name, handlers)


def main(registration: str, node: str, zone: str, slots: str) -> None:
    stages_volumes = field(1, field(1, field(1, 1)))
    plugin_info = field(1, "CSIPlugin") + field(2, DRIVER) + field(3, str(ENDPOINT)) + field(4, "1.0.0")
    node_methods: dict[str, Callable[[Message], bytes]] = {
        "NodeGetInfo": lambda _: node_info(node, zone, int(slots)),
        "NodeGetCapabilities": lambda _: stages_volumes,
        "NodeStageVolume": stage,
        "NodeUnstageVolume": unstage,
        "NodePublishVolume": publish,
        "NodeUnpublishVolume": unpublish,
    }
    registrar = service(
        "pluginregistration.Registration", {"GetInfo": lambda _: plugin_info, "NotifyRegistrationStatus": lambda _: b""}
    )
    server = grpc.server(ThreadPoolExecutor(4), handlers=[service("csi.v1.Node", node_methods), registrar])
    ENDPOINT.parent.mkdir(parents=True, exist_ok=True)
    server.add_insecure_port(f"unix://{ENDPOINT}")
    server.add_insecure_port(f"unix://{registration}")
    server.start()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.sendto(b"READY=1", os.environ["NOTIFY_SOCKET"])
    server.wait_for_termination()


if __name__ == "__main__":
    main(*sys.argv[1:])
