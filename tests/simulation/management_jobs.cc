// What tenant.py does in the simulated management cluster. It really signs in by its federated credential.

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "base/http/url.h"
#include "base/pki/digest.h"
#include "base/pki/web_token.h"
#include "tests/simulation/blobs.h"
#include "tests/simulation/management.h"

namespace azkctl::simulation {
namespace {

Result<BlobClient> sign_in_as(local::azure::Cloud& cloud, const Json& settings, const std::string& account) {
  const core::Document hub = cloud.resources(std::string(types::managed_cluster)).at(0);
  const Json claims{{"iss", core::at(*hub, "/properties/oidcIssuerProfile/issuerURL")},
                    {"sub", "system:serviceaccount:shop:" + account},
                    {"aud", "api://AzureADTokenExchange"},
                    {"exp", std::int64_t{1} << 40U}};
  const std::string form = fmt::format(
      "grant_type=client_credentials&client_id={}&scope=https://storage.azure.com/.default&client_assertion=e30.{}.x&"
      "client_assertion_type=urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
      core::text_at(settings, "/clientId"), pki::base64_url(core::dump(claims)));
  const http::Response token = TRY(cloud.send({"POST", settings["login"], {}, form}, {}));
  if (!token.ok()) return fail(token.body);
  BlobClient client{cloud, settings, Json::parse(token.body)};
  client.login["client_id"] = settings["clientId"];
  return client;
}

}  // namespace

Result<std::string> Management::run_program(const Json& pod, const std::string& command, const std::string& argument) {
  const auto found = [&](const std::string& path) {
    return cluster.objects.contains(path) ? cluster.objects[path] : Json();
  };
  const Json map = found(tenant_namespace + "/configmaps/" + core::text_at(pod, "/spec/volumes/0/configMap/name"));
  const Json settings = TRY(core::parse_json(core::text_at(map, "/data/settings.json")));
  const Json& paths = settings["paths"];
  const BlobClient client = TRY(sign_in_as(cloud_, settings, pod["spec"]["serviceAccountName"]));
  const bool is_stopped = core::at(plane(), "/spec/controlPlane/deployment/replicas") == 0;
  if (command == "backup") {
    if (plane().is_null() || is_stopped) return fail("its control plane is stopped");
    Json objects{{"plane", plane()}, {"service", found(paths["service"])}};
    const std::string kind = argument.substr(0, argument.find('@'));
    for (const Json& path : settings["secrets"]) {
      if (found(path).is_null() && kind == argument)
        return fail("the management cluster has no " + path.get<std::string>());
      objects["secrets"].push_back(found(path));
    }
    return client.upload(TRY(pki::from_base64(core::text_at(found(paths["authority"]), "/data/ca.crt"))), clock_.now(),
                         kind, guests_.hosted_api_server,
                         {{"objects", objects}, {"data", tenant_.objects}, {"datastore", datastore}});
  }
  const Json backup = TRY(client.download(argument));
  if (guests_.damaged.contains(argument)) return fail("the backup is damaged");
  if (command == "fetch") {
    cluster.objects.at(paths["handover"])["data"]["objects"] = pki::base64(core::dump(backup["objects"]));
  } else if (is_stopped && !tenant_.is_up) {
    tenant_.objects = backup["data"];
  } else {
    return fail("its control plane runs");
  }
  return backup["datastore"] == datastore ? "loaded" : "moved";
}

// A Job does its work at its end, whether or not the run that made it still waits.
void Management::run_jobs() {
  for (const Json& job : cluster.list("/apis/batch/v1/namespaces/shop/jobs")) {
    const std::string name = job["metadata"]["name"];
    const std::string path = fmt::format("{}/pods/{}", tenant_namespace, name);
    if (job_ends_.try_emplace(name, clock_.now() + std::chrono::seconds(20)).second) {
      const Json metadata{{"labels", {{"batch.kubernetes.io/job-name", name}}},
                          {"ownerReferences", {{{"uid", job["metadata"]["uid"]}}}}};
      cluster.objects[path] = {
          {"metadata", metadata}, {"spec", job["spec"]["template"]["spec"]}, {"status", {{"phase", "Running"}}}};
    }
    Json& pod = cluster.objects.at(path);
    if (pod["status"]["phase"] != "Running" || clock_.now() < job_ends_[name]) continue;
    const Json& arguments = pod["spec"]["containers"][0]["args"];
    const Result<std::string> result = run_program(pod, arguments[0], arguments[1]);
    // The program asks again for five minutes, as a new role takes a while to hold.
    const bool still_retries = clock_.now() < job_ends_[name] + std::chrono::minutes(5);
    if (!result && still_retries && result.error().message.contains("AuthorizationPermissionMismatch")) continue;
    pod["status"]["phase"] = result ? "Succeeded" : "Failed";
    pod["status"]["containerStatuses"][0]["state"]["terminated"]["message"] = result ? *result : result.error().message;
  }
}

}  // namespace azkctl::simulation
