#include "clients/kube/signing.h"

#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/http/url.h"
#include "base/pki/digest.h"

namespace azkctl::kube {

Result<std::string> order_certificate(const Client& client, const std::string& request_pem, core::Duration lifetime) {
  const std::string requests = "/apis/certificates.k8s.io/v1/certificatesigningrequests";
  const Json wanted{{"metadata", {{"generateName", "azkctl-"}}},
                    {"spec",
                     {{"request", pki::base64(request_pem)},
                      {"signerName", "kubernetes.io/kube-apiserver-client"},
                      {"expirationSeconds", lifetime / std::chrono::seconds(1)},
                      {"usages", Json::array({"digital signature", "client auth"})}}}};
  std::string path =
      requests + "/" + http::escape(core::text_at(TRY(client.create(requests, wanted)), "/metadata/name"));
  const Json approved{{"type", "Approved"}, {"status", "True"}, {"reason", "AzkctlKubeconfig"}};
  TRY(client.merge_patch(path + "/approval", {{"status", {{"conditions", Json::array({approved})}}}}));
  return path;
}

Result<std::string> ordered_certificate(const Client& client, const std::string& path) {
  const Json request = TRY(client.get(path));
  for (const Json& condition : core::list_at(request, "/status/conditions")) {
    if (core::text_at(condition, "/type") == "Failed")
      return fail("the cluster did not sign the client certificate: " +
                  core::printable(core::text_at(condition, "/message")));
  }
  return pki::from_base64(core::text_at(request, "/status/certificate"));
}

}  // namespace azkctl::kube
