#include "local/addons/backup_pods.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/file.h"
#include "base/http/url.h"
#include "base/process/run.h"
#include "local/kubernetes/control_plane.h"
#include "local/kubernetes/kubelet.h"
#include "local/kubernetes/objects.h"
#include "local/sandbox/image.h"
#include "local/sandbox/tools.h"

namespace azkctl::local::addons {
namespace {

constexpr auto known_programs = std::to_array<std::pair<std::string_view, std::string_view>>({
    {
        "backups.py",
#include "bootstrap/backups.py.inc"
    },
    {
        "datastore.py",
#include "bootstrap/datastore.py.inc"
    },
    {
        "tenant.py",
#include "bootstrap/tenant.py.inc"
    },
});

using PodFiles = std::map<std::string, std::string>;  // By their paths in the container.

// Of a volume, or of one part of a projected volume.
Result<> add_source(const kube::Client& api, const Json& pod, const Json& source, const std::string& mount,
                    PodFiles& files) {
  const std::string namespace_path = "/api/v1/namespaces/" + core::text_at(pod, "/metadata/namespace");
  for (const Json& part : core::list_at(source, "/projected/sources")) TRY(add_source(api, pod, part, mount, files));
  if (const std::string name = core::text_at(source, "/configMap/name"); !name.empty()) {
    const Json map = TRY(api.get(namespace_path + "/configmaps/" + http::escape(name)));
    for (const auto& each : core::at(map, "/data").items()) files[mount + each.key()] = each.value();
  }
  if (const Json& token = core::at(source, "/serviceAccountToken"); !token.is_null()) {
    Json request{{"spec", Json::object()}};
    if (token.contains("audience")) request["spec"]["audiences"] = Json::array({token["audience"]});
    const std::string account = core::text_at(pod, "/spec/serviceAccountName");
    const Json issued = TRY(api.create(fmt::format("{}/serviceaccounts/{}/token", namespace_path, account), request));
    files[mount + core::text_at(token, "/path")] = core::text_at(issued, "/status/token");
  }
  return {};
}

// The files that are mounted within the container's working folder, by their paths from there.
Result<PodFiles> mounted_files(const kube::Client& api, const Json& pod) {
  const Json& container = core::at(pod, "/spec/containers/0");
  PodFiles files;
  for (const Json& mount : core::list_at(container, "/volumeMounts")) {
    const std::filesystem::path place = std::filesystem::path(core::text_at(mount, "/mountPath"))
                                            .lexically_relative(core::text_at(container, "/workingDir"));
    for (const Json& volume : core::list_at(pod, "/spec/volumes")) {
      if (volume["name"] != mount["name"]) continue;
      files[place / ".mounted"] = "";
      TRY(add_source(api, pod, volume, place / "", files));
    }
  }
  return files;
}

Result<> check_program(const Json& pod, PodFiles& files) {
  const bool is_known = std::ranges::all_of(
      known_programs, [&](const auto& each) { return files[fmt::format("programs/{}", each.first)] == each.second; });
  if (is_known && core::list_at(pod, "/spec/containers/0/command") == Json{"python3", "-B", "programs/tenant.py"})
    return {};
  return fail("the local cloud runs only the backup program of its own release; run `azkctl apply` with that release");
}

// Blob storage is on loopback here, and the tenant's etcd behind a socket.
Result<Json> local_settings(const std::string& text, const std::string& cloud_url) {
  Json settings = TRY(core::parse_json(text));
  const std::string in_sandboxes = fmt::format("https://{}/", sandbox::mirror_address);
  const std::string container = core::text_at(settings, "/container");
  if (!container.starts_with(in_sandboxes) || !core::text_at(settings, "/login").starts_with(cloud_url + "/"))
    return fail("the backup's settings name a host that is not the local cloud");
  settings["container"] = fmt::format("{}/{}", cloud_url, container.substr(in_sandboxes.size()));
  if (!core::list_at(settings, "/endpoints").empty()) settings["endpoints"] = Json::array({"localhost"});
  return settings;
}

// Of all that the pod mounts, only what the program reads.
Result<> lay_out(const std::filesystem::path& folder, PodFiles& files) {
  for (const auto& [name, text] : known_programs) TRY(core::replace_file(folder / "programs" / name, text));
  for (const char* name : {"programs/settings.json", "login/azure", "login/token", "login/ca.crt", "work/.mounted"}) {
    if (files.contains(name)) TRY(core::replace_file(folder / name, files[name]));
  }
  return core::replace_file(folder / ".curlrc", "unix-socket = etcd\n");
}

Json ended_status(const Json& pod, const Result<std::string>& result) {
  Json container = core::at(pod, "/status/containerStatuses/0");
  const Json end{{"exitCode", result ? 0 : 1}, {"message", result ? *result : result.error().message}};
  container.update({{"ready", false}, {"started", false}, {"state", {{"terminated", end}}}});
  return {{"phase", result ? "Succeeded" : "Failed"}, {"containerStatuses", Json::array({container})}};
}

}  // namespace

Result<std::string> BackupPods::run(const Json& pod, const std::filesystem::path& folder,
                                    const std::stop_token& stop) const {
  TRY(sandbox::require_tools({"python3", "curl", "openssl"}));
  PodFiles files = TRY(mounted_files(api_, pod));
  TRY(check_program(pod, files));
  const Json settings = TRY(local_settings(files["programs/settings.json"], cluster_.login.url));
  files["programs/settings.json"] = core::dump(settings);
  TRY(lay_out(folder, files));
  TRY(core::replace_file(folder / "authority.pem", cluster_.login.authority));
  const Json plane = TRY(api_.find("/" + core::text_at(settings, "/paths/plane").erase(0, 1)));
  const std::filesystem::path uid = core::text_at(plane, "/metadata/uid");
  std::error_code ignored;
  std::filesystem::create_symlink(tenants_ / uid.filename() / kubernetes::storage_socket, folder / "etcd", ignored);

  process::Command command = sandbox::tool("python3", {"-E", "-B", "programs/tenant.py"});
  for (const Json& each : core::list_at(pod, "/spec/containers/0/args")) command.arguments.push_back(each);
  command.folder = folder;
  command.environment.append_range(std::array<std::string, 4>{
      "KUBERNETES_SERVICE_HOST=127.0.0.1", "CURL_HOME=.", "SSL_CERT_FILE=authority.pem",
      "KUBERNETES_SERVICE_PORT=" + std::string(core::split(cluster_.access.server, ':').back())});
  const process::Output output = TRY(process::run(command, "", std::chrono::minutes(45), cluster_.clock, stop));
  const std::string result = core::read_file(folder / "result").value_or(output.errors);
  return output.succeeded ? Result<std::string>(result) : fail(result);
}

Result<bool> BackupPods::step() {
  const std::string selector = fmt::format("app.kubernetes.io/name={}", kubernetes::backup_pod_name);
  std::map<std::string, Json> pods;
  for (const Json& pod : TRY(api_.list("/api/v1/pods?labelSelector=" + http::escape(selector)))) {
    if (core::at(pod, "/status/phase") == "Running" && !kubernetes::is_being_deleted(pod))
      pods[core::text_at(pod, "/metadata/uid")] = pod;
  }
  std::erase_if(running_, [&](const auto& each) { return !pods.contains(each.first); });
  for (const auto& [uid, pod] : pods) {
    running_.try_emplace(uid, [this, pod, folder = cluster_.folder / "pods" / uid](const std::stop_token& stop) {
      const Json patch{{"status", ended_status(pod, run(pod, folder, stop))}};
      std::error_code ignored;
      std::filesystem::remove_all(folder, ignored);
      while (!stop.stop_requested() && !api_.merge_patch(kubernetes::path_of("pods", pod) + "/status", patch) &&
             cluster_.clock.sleep_for(std::chrono::seconds(1), stop)) {
      }
    });
  }
  return pods.empty();
}

}  // namespace azkctl::local::addons
