#include "bootstrap/setup.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/pki/digest.h"
#include "bootstrap/scripts.h"
#include "catalog/node.h"

namespace azkctl::bootstrap {
namespace {

constexpr std::string_view approver_text =
#include "bootstrap/approve.py.inc"
    ;
constexpr std::string_view backups_text =
#include "bootstrap/backups.py.inc"
    ;
constexpr std::string_view datastore_text =
#include "bootstrap/datastore.py.inc"
    ;
constexpr std::string_view tenant_text =
#include "bootstrap/tenant.py.inc"
    ;

// The API server reaches kubelets and webhooks by these.
constexpr auto never_proxied =
    "localhost,127.0.0.1,api.azkctl.internal,168.63.129.16,169.254.169.254,"
    ".svc,.cluster.local,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,100.64.0.0/10";

File public_file(std::string_view content) { return {core::Secret(std::string(content)), true}; }

File kubelet_file(Json settings) {
  settings.update({{"apiVersion", "kubelet.config.k8s.io/v1beta1"}, {"kind", "KubeletConfiguration"}});
  return public_file(core::dump(settings, 2));
}

// By the kubelet's own names.
Json kubelet_settings(const config::Kubelet& kubelet) {
  Json settings = Json::object();
  const auto put = [&](const char* key, const auto& value) {
    if (value) settings[key] = *value;
  };
  put("cpuManagerPolicy", kubelet.cpu_manager_policy);
  put("cpuCFSQuota", kubelet.cpu_cfs_quota);
  put("cpuCFSQuotaPeriod", kubelet.cpu_cfs_quota_period);
  put("topologyManagerPolicy", kubelet.topology_manager_policy);
  put("imageGCHighThresholdPercent", kubelet.image_gc_high_threshold);
  put("imageGCLowThresholdPercent", kubelet.image_gc_low_threshold);
  put("failSwapOn", kubelet.fail_swap_on);
  put("containerLogMaxSize",
      kubelet.container_log_max_size_mb.transform([](int size) { return fmt::format("{}Mi", size); }));
  put("containerLogMaxFiles", kubelet.container_log_max_files);
  put("podPidsLimit", kubelet.pod_max_pids);
  if (!kubelet.allowed_unsafe_sysctls.empty()) settings["allowedUnsafeSysctls"] = kubelet.allowed_unsafe_sysctls;
  if (kubelet.cpu_cfs_quota_period) settings["featureGates"]["CustomCPUCFSQuotaPeriod"] = true;
  return settings;
}

}  // namespace

config::TextMap proxy_variables(const config::MachineSettings& settings) {
  if (!settings.http_proxy) return {};
  const config::HttpProxy& proxy = *settings.http_proxy;
  std::vector<std::string> direct{never_proxied};
  direct.append_range(proxy.no_proxy);
  config::TextMap variables;
  for (const auto& [name, value] : config::TextMap{{"HTTP_PROXY", proxy.http},
                                                   {"HTTPS_PROXY", proxy.https.empty() ? proxy.http : proxy.https},
                                                   {"NO_PROXY", core::join(direct, ",")}}) {
    if (!value.empty()) variables[name] = variables[core::lower(name)] = value;
  }
  return variables;
}

Files network_files(const config::MachineSettings& settings) {
  Files files;
  std::vector<std::string> authorities = settings.trusted_cas;
  if (settings.http_proxy) {
    std::string lines;
    for (const auto& [name, value] : proxy_variables(settings)) lines += fmt::format("{}={}\n", name, value);
    files["/etc/azkctl/proxy.env"] = public_file(lines);
    files["/etc/systemd/system/containerd.service.d/azkctl.conf"] =
        public_file("[Service]\nEnvironmentFile=/etc/azkctl/proxy.env\n");
    if (!settings.http_proxy->trusted_ca.empty()) authorities.push_back(settings.http_proxy->trusted_ca);
  }
  for (const std::string& authority : authorities) {
    files[fmt::format("/usr/local/share/ca-certificates/azkctl-{}.crt", pki::short_hash(authority, 4))] =
        public_file(pki::from_base64(authority).value_or("") + "\n");
  }
  return files;
}

// The last place in which the kubelet looks, so a file of the user's own comes first:
// kubernetes.io/docs/concepts/containers/images/#config-json.
Files login_files(const config::MachineSettings& settings, const UserFiles& user_files) {
  Json logins;
  std::string lines;
  for (const config::RegistryLogin& login : settings.registry_logins) {
    const std::string both =
        pki::base64(fmt::format("{}:{}", login.username, user_files.registry_passwords.at(login.registry).reveal()));
    logins["auths"][login.registry]["auth"] = both;
    lines += fmt::format("{} {}\n", login.registry, both);
  }
  if (lines.empty()) return {};
  return {{"/.docker/config.json", {core::Secret(core::dump(logins))}}, {"/etc/azkctl/logins", {core::Secret(lines)}}};
}

Files ssh_files(const std::string& public_key) { return {{"/etc/azkctl/ssh-key", public_file(public_key + "\n")}}; }

// kubeadm writes the kubelet's main file anew at each upgrade, and leaves this folder alone.
Files kubelet_files(KubeletSetup setup) {
  Json settings{{"serverTLSBootstrap", setup.is_signed}};
  if (setup.reserves) {
    settings["kubeReserved"] = {{"cpu", fmt::format("{}m", catalog::own_reserved_millicores)},
                                {"memory", fmt::format("{}Mi", catalog::own_reserved_mib)}};
  }
  return {{"/etc/kubernetes/kubelet.d/50-azkctl.conf", kubelet_file(settings)},
          {"/etc/systemd/system/kubelet.service.d/20-azkctl-settings.conf",
           public_file("[Service]\nEnvironment=\"KUBELET_CONFIG_ARGS=--config=/var/lib/kubelet/config.yaml "
                       "--config-dir=/etc/kubernetes/kubelet.d\"\n")}};
}

Files approver_files() {
  return {{"/opt/azkctl/approve.py", public_file(approver_text)},
          {"/etc/systemd/system/azkctl-approve.service", public_file(R"([Unit]
Description=Approve the kubelets' serving certificates
StartLimitIntervalSec=0
[Service]
Environment=HOME=/root
ExecStart=sh -c 'until [ -e /var/lib/azkctl/joined ]; do sleep 1; done; exec python3 -I /opt/azkctl/approve.py'
Restart=always
RestartSec=3
[Install]
WantedBy=multi-user.target
)")}};
}

Files backup_files(const BackupPlace& place) {
  const Json settings{{"container", place.container},
                      {"folder", place.folder},
                      {"lists", place.lists},
                      {"identity", place.identity},
                      {"metadata", place.metadata}};
  return {{"/etc/azkctl/backup.json", public_file(core::dump(settings, 2))},
          {"/opt/azkctl/backups.py", public_file(backups_text)},
          {"/opt/azkctl/backup.sh", public_file(self_contained(backup("hourly", false)).reveal())},
          {"/etc/systemd/system/azkctl-backup.service",
           public_file("[Service]\nType=oneshot\nExecStart=bash /opt/azkctl/backup.sh\nTimeoutStartSec=45min\n")},
          {"/etc/systemd/system/azkctl-backup.timer",
           public_file("[Timer]\nOnCalendar=*:0/10\nRandomizedDelaySec=5min\n[Install]\nWantedBy=timers.target\n")}};
}

config::TextMap tenant_backup_programs() {
  return {{"backups.py", std::string(backups_text)},
          {"datastore.py", std::string(datastore_text)},
          {"tenant.py", std::string(tenant_text)}};
}

Files pool_files(const config::NodePool& pool) {
  Files files;
  if (Json settings = kubelet_settings(pool.kubelet); !settings.empty())
    files["/etc/kubernetes/kubelet.d/60-pool.conf"] = kubelet_file(std::move(settings));
  std::string lines;
  for (const auto& [name, value] : pool.linux_settings.sysctls)
    lines += fmt::format("{} = {}\n", name, value == "true" ? "1" : value == "false" ? "0" : value);
  if (!lines.empty()) files["/etc/sysctl.d/92-azkctl.conf"] = public_file(lines);
  // Its settings exist only once the module is loaded.
  if (lines.contains("nf_conntrack")) files["/etc/modules-load.d/azkctl.conf"] = public_file("nf_conntrack\n");
  for (std::size_t i = 0; i < pool.before_join.size(); ++i)
    files[fmt::format("/opt/azkctl/before-join/{:04}", i)] = {core::Secret(pool.before_join[i])};
  return files;
}

}  // namespace azkctl::bootstrap
