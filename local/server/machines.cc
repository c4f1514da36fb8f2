#include "local/server/machines.h"

#include <algorithm>
#include <system_error>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "local/sandbox/machine_folder.h"
#include "local/server/locks.h"

namespace azkctl::local::server {
namespace {

Result<sandbox::Image> image_of(const Installation& installation) {
  sandbox::Image image = TRY(sandbox::locate_image(installation.images, installation.program_folders,
                                                   installation.other_kubernetes, installation.system));
  if (installation.images.empty())
    return fail("cannot find a folder for the sandbox image, since HOME is not set", "set AZKCTL_IMAGES");
  return image;
}

Result<sandbox::MachineFolder> machine_named(const Home& home, const std::string& name) {
  if (!claimant_of(home.daemon_lock())) return not_up();
  return sandbox::find_machine(home.sandboxes(), name);
}

}  // namespace

Result<sandbox::Image> usable_image(const Installation& installation) {
  sandbox::Image image = TRY(image_of(installation));
  TRY(sandbox::check_host(image));
  return image;
}

Result<std::string> build_image(const Installation& installation, std::span<const std::string> proxies,
                                const std::function<void(const std::string&)>& on_progress) {
  const sandbox::Image image = TRY(image_of(installation));
  std::error_code ignored;
  std::filesystem::create_directories(installation.images, ignored);
  core::SystemClock clock;
  const core::Descriptor lock = TRY(take_lock(installation.images / "build.lock", clock, std::chrono::hours(1)));
  const bool was_built = image.is_built();
  TRY(sandbox::build_image(image, proxies, on_progress));
  return fmt::format("The sandbox image is in {}.{}\n", installation.images.string(),
                     was_built ? "" : " The local cloud uses the image from its next start.");
}

Result<> exec_in(const Home& home, const std::string& machine, std::vector<std::string> command) {
  const sandbox::MachineFolder folder = TRY(machine_named(home, machine));
  if (!folder.has_power()) {
    return fail(fmt::format("{} is not running", machine),
                fmt::format("boot the machine with `azkctl local start {}`", machine));
  }
  const process::Command entering = folder.enter(std::move(command));
  if (::chdir(entering.folder.c_str()) != 0) return core::fail_with_errno("enter", entering.folder);
  return std::unexpected(process::replace_with(entering.program, entering.arguments));
}

Result<std::string> switch_power(const Home& home, const std::string& machine, bool on) {
  const sandbox::MachineFolder folder = TRY(machine_named(home, machine));
  TRY(sandbox::switch_machine(folder, on));
  return on ? fmt::format("{} has booted.\n", machine)
            : fmt::format("{0} is powered off. To boot it: azkctl local start {0}\n", machine);
}

Json list_machines(const Home& home, bool cloud_is_up) {
  Json machines = Json::array();
  for (const sandbox::MachineFolder& folder : sandbox::machine_folders(home.sandboxes())) {
    Json record = folder.read_record();
    if (!record.is_object()) continue;
    record["running"] = cloud_is_up && folder.has_booted();
    machines.push_back(std::move(record));
  }
  std::ranges::sort(machines.get_ref<Json::array_t&>(), {},
                    [](const Json& each) { return core::text_at(each, "/id"); });
  return machines;
}

}  // namespace azkctl::local::server
