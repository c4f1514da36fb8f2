#include "local/sandbox/provisioning.h"

#include <fstream>
#include <system_error>

#include <nlohmann/json.hpp>

#include "base/core/file.h"

namespace azkctl::local::sandbox {
namespace {

constexpr std::string_view init_script =
#include "local/sandbox/init.sh.inc"
    ;
constexpr std::string_view disks_script =
#include "local/sandbox/disks.sh.inc"
    ;
constexpr std::string_view agent_script =
#include "local/sandbox/agent.py.inc"
    ;

// Without waiting for the disk, as they are written again at each boot.
Result<> write_boot_file(const std::filesystem::path& path, std::string_view content) {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  if (!(std::ofstream(path, std::ios::binary) << content << std::flush)) return core::fail_with_errno("write", path);
  return {};
}

}  // namespace

Result<> provision(const MachineFolder& folder, const azure::Machine& machine, const Image& image) {
  // A marketplace image is named by publisher, offer and SKU. Any other is someone's own, made for Kubernetes.
  const bool is_marketplace = !core::text_at(*machine.image, "/publisher").empty();
  const Json record{{"id", machine.id}, {"computerName", machine.computer_name}, {"address", machine.address}};
  const Json meta_data{
      {"instance-id", machine.uid}, {"local-hostname", machine.computer_name}, {"public-keys", machine.ssh_keys}};
  Json admin = Json::object();
  if (!machine.admin_user.empty()) core::put(admin, "/system_info/default_user/name", machine.admin_user);

  for (const auto& [name, content] : std::initializer_list<std::pair<std::filesystem::path, std::string>>{
           {folder.record(), core::dump(record)},
           {"layers", is_marketplace ? "trust:debian" : "gallery:trust:debian"},
           {"guest/init.sh", std::string(init_script)},
           {"guest/disks.sh", std::string(disks_script)},
           {"guest/agent.py", std::string(agent_script)},
           {"state/user-data", machine.custom_data},
           {"state/meta-data", core::dump(meta_data)},
           {"state/admin.cfg", core::dump(admin)}}) {
    TRY(write_boot_file(folder.path / name, content));
  }

  std::error_code ignored;
  std::filesystem::create_directory(folder.path / "guest/state", ignored);
  std::filesystem::permissions(folder.path / "state", std::filesystem::perms::owner_all, ignored);
  std::filesystem::create_directory_symlink(image.debian / "rootfs", folder.path / "debian", ignored);
  std::filesystem::create_directory_symlink(image.kubernetes / "gallery", folder.path / "gallery", ignored);
  // The mirrors are always the present image's.
  std::filesystem::remove(folder.path / "trust", ignored);
  std::filesystem::create_directory_symlink(image.kubernetes / "trust", folder.path / "trust", ignored);
  return {};
}

}  // namespace azkctl::local::sandbox
