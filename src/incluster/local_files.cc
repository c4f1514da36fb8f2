#include "incluster/local_files.h"

#include <fmt/format.h>

#include "base/core/text.h"
#include "base/core/text_file.h"
#include "config/defaults.h"
#include "incluster/service_accounts.h"

namespace azkctl::incluster {
namespace {

// Checked here, so that a private key named by mistake never leaves the machine.
Result<std::string> read_public_key(const std::filesystem::path& path) {
  std::string key(core::trim(TRY(core::read_text(path))));
  if ((!key.starts_with("ssh-") && !key.starts_with("ecdsa-")) || !key.contains(' ') || key.contains('\n')) {
    return fail(fmt::format("{} is not one OpenSSH public key", path.string()), "name the .pub file of the key pair");
  }
  // learn.microsoft.com/azure/virtual-machines/linux/mac-create-ssh-keys
  if (!key.starts_with("ssh-rsa ") && !key.starts_with("ssh-ed25519 ")) {
    return fail(fmt::format("{} is neither an RSA nor an Ed25519 key, and Azure accepts no other type", path.string()),
                "create a key with `ssh-keygen -t rsa -b 4096`");
  }
  return key;
}

Result<core::Secret> read_password(const std::filesystem::path& path) {
  std::string password(core::trim(TRY(core::read_text(path))));
  if (password.empty()) return fail(path.string() + " is empty");
  return core::Secret(std::move(password));
}

// A machine gets them all in one variable, and Linux takes none beyond 128 KiB.
Result<bootstrap::UserFiles> read_user_files(const config::Cluster& cluster, const std::filesystem::path& home) {
  constexpr std::size_t most_bytes = 64 << 10U;
  bootstrap::UserFiles files;
  std::size_t total = 0;
  for (const auto& [name, path] : config::plane_settings(cluster).files) {
    const Result<std::string> content = core::read_file(locate(path, cluster, home), most_bytes);
    if (!content) return core::fail_in("the control plane's file " + name, content.error());
    total += content->size() + name.size();
    if (total > most_bytes) return fail("the control plane's files are larger than 64 KiB in total");
    files.for_control_plane[name] = core::Secret(*content);
  }
  for (const config::RegistryLogin& login : cluster.machines.registry_logins) {
    const Result<core::Secret> password = read_password(locate(login.password_file, cluster, home));
    if (!password) return core::fail_in("the password for " + login.registry, password.error());
    files.registry_passwords[login.registry] = *password;
  }
  return files;
}

}  // namespace

std::filesystem::path locate(const std::string& written, const config::Cluster& cluster,
                             const std::filesystem::path& home) {
  return written.starts_with("~/") ? home / written.substr(2) : cluster.source.folder / written;
}

std::vector<std::filesystem::path> manifest_paths(const config::Cluster& cluster, const std::filesystem::path& home) {
  const std::filesystem::path& folder = cluster.source.folder;
  std::vector<std::filesystem::path> paths;
  for (const std::string& path : cluster.manifests.value_or(std::vector<std::string>()))
    paths.push_back(locate(path, cluster, home));
  std::error_code ignored;
  if (const auto usual = folder / usual_manifests;
      !cluster.manifests &&
      (std::filesystem::is_directory(usual, ignored) || std::filesystem::is_symlink(usual, ignored)))
    paths.push_back(usual);
  return paths;
}

Result<LocalFiles> read_machine_files(const config::Cluster& cluster, const std::filesystem::path& home) {
  LocalFiles files{.user_files = TRY(read_user_files(cluster, home))};
  if (cluster.ssh.public_key_file) {
    const Result<std::string> key = read_public_key(locate(*cluster.ssh.public_key_file, cluster, home));
    if (!key) return core::fail_in("spec.ssh.publicKeyFile", key.error());
    files.ssh_public_key = *key;
  }
  return files;
}

Result<LocalFiles> read_local_files(const config::Cluster& cluster, const std::filesystem::path& home,
                                    const process::Program& kubectl) {
  const std::vector<std::filesystem::path> paths = manifest_paths(cluster, home);
  LocalFiles files = TRY(read_machine_files(cluster, home));
  files.manifests = with_service_accounts(cluster, TRY(kube::load_manifests(paths, kubectl)));
  files.has_manifests = cluster.manifests || !paths.empty();
  files.releases = TRY(helm::releases_of(cluster));
  return files;
}

}  // namespace azkctl::incluster
