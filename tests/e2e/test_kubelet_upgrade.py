"""The script that upgrades a control plane's kubelet, against a kubelet that takes its time."""

import http.server
import json
import ssl
import threading

from conftest import ROOT

PRELUDE = """set -euo pipefail
for name in take_turn install_packages systemctl retry sleep; do eval "$name() { :; }"; done
"""


def pod(component, ready):
    conditions = [{"type": "Initialized", "status": "True"}, {"type": "Ready", "status": str(ready)}]
    return {"metadata": {"labels": {"component": component}}, "status": {"conditions": conditions}}


def test_it_ends_only_when_the_new_kubelet_has_etcd_and_the_api_server_ready(user):
    unlabelled = {"metadata": {}, "status": {"phase": "Pending"}}
    lists = [
        [],
        [pod("etcd", False), pod("kube-apiserver", True)],
        [pod("etcd", True), pod("kube-apiserver", False)],
        [unlabelled, pod("etcd", True), pod("kube-apiserver", True)],
    ]

    class Kubelet(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"items": lists.pop(0)}).encode())

    pair = user.home / "apiserver-kubelet-client"
    user.run(
        f"openssl req -x509 -newkey ed25519 -nodes -subj /CN=a -out {pair.name}.crt -keyout {pair.name}.key".split()
    )
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=f"{pair}.crt")
    tls.load_cert_chain(f"{pair}.crt", f"{pair}.key")
    tls.verify_mode = ssl.CERT_REQUIRED
    with http.server.HTTPServer(("127.0.0.1", 0), Kubelet) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        script = (ROOT / "src/bootstrap/upgrade_kubelet.sh").read_text()
        script = script.replace("/etc/kubernetes/pki/", "").replace("10250", str(server.server_port))
        user.run(["bash", "-c", PRELUDE + script])
        server.shutdown()
    assert lists == []
