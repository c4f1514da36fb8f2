// The rows of the field table for an AKS cluster's encryption, Defender, VNet integration and proxy.

#include <fmt/format.h>

#include "base/core/azure_types.h"
#include "base/core/text.h"
#include "config/keys/format.h"
#include "config/scalars.h"

namespace azkctl::config {
namespace {

Result<std::string> parse_key_url(std::string_view written) {
  const auto parts = core::split(written, '/');
  if (parts.size() == 6 && parts[0] == "https:" && parts[3] == "keys" && !parts[4].empty() && !parts[5].empty())
    return std::string(written);
  return fail(fmt::format("'{}' is not the URL of a key's version", written),
              "write it as https://VAULT.vault.azure.net/keys/NAME/VERSION");
}

Codec<Kms> kms_table() {
  return object<Kms>({
      row("key", &Kms::key, scalar<std::string>({.noun = "a URL"}, parse_key_url),
          {.meaning = "The URL of the Key Vault key, with its version.",
           .required = true,
           .arm = {"securityProfile/azureKeyVaultKms/keyId", "key_management_service.key_vault_key_id"}}),
      row("vault", &Kms::vault, link(types::key_vault),
          {.meaning = "The key's vault. azkctl gives the cluster the roles that it needs on this vault.",
           .arm = {.path = "securityProfile/azureKeyVaultKms/keyVaultResourceId", .omitted = Omitted::Enforced}}),
      row("private", &Kms::is_private, boolean(),
          {.meaning = "The vault is reached through Private Link.",
           .change = {refused("remove `kms` from the file, run `apply`, and add it again")},
           .arm = {"securityProfile/azureKeyVaultKms/keyVaultNetworkAccess",
                   "key_management_service.key_vault_network_access",
                   {"Public", "Private"}}}),
  });
}

Codec<HttpProxy> proxy_table() {
  return object<HttpProxy>({
      row("http", &HttpProxy::http, plain_url({"http"}),
          {.meaning = "The proxy for HTTP.", .arm = {"httpProxyConfig/httpProxy", "http_proxy_config.http_proxy"}}),
      row("https", &HttpProxy::https, plain_url({"http", "https"}),
          {.meaning = "The proxy for HTTPS.",
           .fallback = "the proxy for HTTP",
           .arm = {"httpProxyConfig/httpsProxy", "http_proxy_config.https_proxy"}}),
      row("noProxy", &HttpProxy::no_proxy, list(text()),
          {.meaning = "Hosts, domains and ranges that are reached without the proxy. AKS adds its own.",
           .arm = {"httpProxyConfig/noProxy", "http_proxy_config.no_proxy"}}),
      row("trustedCa", &HttpProxy::trusted_ca, certificate(),
          {.meaning = "The certificate of the proxy's certificate authority.",
           .arm = {"httpProxyConfig/trustedCa", "http_proxy_config.trusted_ca"}}),
  });
}

}  // namespace

std::vector<Row<Aks>> security_rows() {
  const auto cleaner = object<ImageCleaner>(
      {row("intervalHours", &ImageCleaner::interval_hours, integer(24, 2160),
           {.meaning = "How often Image Cleaner runs, in hours.",
            .arm = {"securityProfile/imageCleaner/intervalHours", "image_cleaner_interval_hours"}})});
  const auto defender = object<Defender>({row("workspace", &Defender::workspace, link(types::workspace),
                                              {.meaning = "The Log Analytics workspace that receives Defender's data.",
                                               .required = true,
                                               .arm = {"securityProfile/defender/logAnalyticsWorkspaceResourceId",
                                                       "microsoft_defender.log_analytics_workspace_id"}})});
  const auto integration = object<VnetIntegration>(
      {row("subnet", &VnetIntegration::subnet, name(),
           {.meaning = "A separate subnet for the API server, one of network.subnets. Only with your own VNet.",
            .change = {refused()}})});
  return {
      row("kms", &Aks::kms, kms_table(),
          {.meaning = "Encrypts Secrets in etcd with your own Key Vault key.",
           .fallback = "keys that Azure manages",
           .change = {in_place(
               "Secrets keep their old key until they are written again; deleting the line turns KMS off")},
           .arm = {"securityProfile/azureKeyVaultKms/enabled", "key_management_service"}}),
      row("diskEncryptionSet", &Aks::disk_encryption_set, link(types::encryption_set),
          {.meaning = "Encrypts the nodes' disks with your own Key Vault key.",
           .fallback = "keys that Azure manages",
           .change = {refused()},
           .arm = {"diskEncryptionSetID", "disk_encryption_set_id"}}),
      row("imageCleaner", &Aks::image_cleaner, cleaner,
          {.meaning = "Removes unused images with known vulnerabilities from the nodes. `{}` turns it on.",
           .fallback = "off",
           .change = {turns_off},
           .arm = {"securityProfile/imageCleaner/enabled", "image_cleaner_enabled"}}),
      row("defender", &Aks::defender, defender,
          {.meaning = "The sensor of Microsoft Defender for Containers.",
           .fallback = "off",
           .change = {turns_off},
           .arm = {"securityProfile/defender/securityMonitoring/enabled", "microsoft_defender"}}),
      row("vnetIntegration", &Aks::vnet_integration, integration,
          {.meaning = "Gives the API server an address in the cluster's VNet. `{}` turns it on.",
           .fallback = "off",
           .change = {{.way = Way::Reimage,
                       .remark = "stop and start the cluster afterwards; VNet integration cannot be turned off",
                       .turn_off_remedy = "AKS cannot turn VNet integration off; keep `vnetIntegration` in the file"}},
           .arm = {"apiServerAccessProfile/enableVnetIntegration",
                   "api_server_access_profile.virtual_network_integration_enabled "
                   "api_server_access_profile.vnet_integration_enabled"}}),
      row("httpProxy", &Aks::http_proxy, proxy_table(),
          {.meaning = "An HTTP proxy for the egress of nodes and pods.",
           .fallback = "none",
           .change = {reimages("deleting the line turns the proxy off")},
           .arm = {"httpProxyConfig/enabled", "http_proxy_config"}}),
  };
}

}  // namespace azkctl::config
