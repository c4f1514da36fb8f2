// The rows of the field table for `ssh`, `bastion` and `machines`.

#include <fmt/format.h>

#include "base/core/text.h"
#include "config/keys/format.h"
#include "config/scalars.h"

namespace azkctl::config {
namespace {

// These go into a file of variables, where a quote, a space or a comma would mean something.
Codec<std::string> proxy_word(const Codec<std::string>& codec) {
  return scalar<std::string>(
      {.noun = codec.shape->noun}, [judge = codec.shape->judge](std::string_view written) -> Result<std::string> {
        TRY(judge(written));
        if (!written.empty() &&
            core::lower(written).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_:/*[]") == std::string::npos)
          return std::string(written);
        return fail(fmt::format("'{}' is not one host, domain, range or URL", written));
      });
}

Result<std::string> parse_registry(std::string_view written) {
  if (is_host(written)) return core::lower(written);
  return fail("the registry must be a host, with or without a port", "write it as registry.example:5000");
}

}  // namespace

Codec<Ssh> ssh_table() {
  return object<Ssh>({
      row("user", &Ssh::user, name(), {"The administrator's account on the nodes.", "azureuser"}),
      row("publicKeyFile", &Ssh::public_key_file, text(),
          {.meaning = "A file with an OpenSSH public key for the administrator's account.",
           .fallback = "no SSH access",
           .change = {in_place("the new key replaces the old key on each machine", outside_aks),
                      refused(keep_machines_value, only_aks)}}),
      row("privateKeyFile", &Ssh::private_key_file, text(),
          changing(in_place("the private key never leaves your computer"),
                   "A file with the matching private key. It is used only to connect through a bastion.", {},
                   outside_aks)),
  });
}

Codec<Bastion> bastion_table() {
  return object<Bastion>({
      row("vmSize", &Bastion::vm_size, name(), {"The bastion's VM size."}),
      row("subnet", &Bastion::subnet, name(), {"The bastion's subnet, one of network.subnets.", "the first subnet"}),
      row("allowedRanges", &Bastion::allowed_ranges, list(cidr()),
          changing(in_place(), "The IP ranges that may reach the bastion's SSH port, 22.",
                   "none, so no one can connect")),
      row("osDisk", &Bastion::os_disk, disk_table(), {"The OS disk."}),
  });
}

Codec<MachineSettings> machine_settings_table() {
  const auto proxy = object<HttpProxy>({
      row("http", &HttpProxy::http, proxy_word(plain_url({"http"})), {"The proxy for HTTP."}),
      row("https", &HttpProxy::https, proxy_word(plain_url({"http", "https"})),
          {"The proxy for HTTPS.", "the proxy for HTTP"}),
      row("noProxy", &HttpProxy::no_proxy, list(proxy_word(text())),
          {"Hosts, domains and ranges that are reached without the proxy. azkctl adds the private ranges."}),
      row("trustedCa", &HttpProxy::trusted_ca, certificate(),
          {"The certificate of the proxy's certificate authority."}),
  });
  const auto login = object<RegistryLogin>({
      row("registry", &RegistryLogin::registry, scalar<std::string>({.noun = "a host"}, parse_registry),
          required("The registry's host, as registry.example:5000.")),
      row("username", &RegistryLogin::username, text(), required("The user name to sign in with.")),
      row("passwordFile", &RegistryLogin::password_file, text(), required("A file that holds the password.")),
  });
  return object<MachineSettings>({
      row("httpProxy", &MachineSettings::http_proxy, proxy,
          {"An HTTP proxy for packages, images, backups, and the signing keys of `oidc` or `entra`.", "none"}),
      row("trustedCas", &MachineSettings::trusted_cas, list(certificate()),
          {"Certificate authorities that the machines trust."}),
      row("registryLogins", &MachineSettings::registry_logins, list(login),
          {"Container registry logins, which are used to pull the images of all pods."}),
  });
}

}  // namespace azkctl::config
