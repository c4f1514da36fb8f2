# shellcheck shell=bash
# Upgrades the kubelet of a control plane that has been drained. It takes the settings of packages.sh.

# A kubelet of another minor may give the static pods new ids, and kill the earlier ones some seconds after its start.
# Until then the API answers as if all were done, so only the kubelet itself can tell.
kubelet_has_its_pods_ready() {
  python3 -I -c 'import http.client, json, ssl, sys
tls = ssl._create_unverified_context(certfile=sys.argv[1] + ".crt", keyfile=sys.argv[1] + ".key")
kubelet = http.client.HTTPSConnection("127.0.0.1", 10250, timeout=10, context=tls)
kubelet.request("GET", "/pods")
ready = {
    pod["metadata"].get("labels", {}).get("component")
    for pod in json.load(kubelet.getresponse())["items"]
    if any(each["type"] == "Ready" and each["status"] == "True" for each in pod["status"].get("conditions", []))
}
sys.exit(not ready >= {"etcd", "kube-apiserver"})' /etc/kubernetes/pki/apiserver-kubelet-client
}

take_turn bootstrap
install_packages kubelet kubectl
systemctl daemon-reload
systemctl restart kubelet
deadline=$((SECONDS + 300))
until kubelet_has_its_pods_ready 2>/dev/null; do
  ((SECONDS < deadline)) || die "etcd and the API server are not ready under the new kubelet"
  sleep 2
done
retry api_is_ready
