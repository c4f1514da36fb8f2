#include "local/sandbox/image.h"

#include <fstream>
#include <system_error>

#include <fmt/format.h>
#include <unistd.h>

#include "base/core/text.h"
#include "base/pki/digest.h"
#include "base/process/program.h"
#include "base/process/run.h"
#include "local/sandbox/tools.h"

namespace azkctl::local::sandbox {
namespace {

constexpr std::string_view debian_recipe =
#include "local/sandbox/debian.sh.inc"
    ;
constexpr std::string_view kubernetes_recipe =
#include "local/sandbox/kubernetes.sh.inc"
    ;

std::string recipe_key(std::string_view recipe) { return pki::hex(pki::sha256(recipe)).substr(0, 12); }

// A Go program's first page holds its build id.
std::string fingerprint(const std::filesystem::path& program) {
  std::string page(4096, '\0');
  std::ifstream(program, std::ios::binary).read(page.data(), std::ssize(page));
  std::error_code ignored;
  return page + std::to_string(std::filesystem::file_size(program, ignored));
}

Result<> require_root() {
  if (::geteuid() == 0) return {};
  return fail("sandboxes need root", "run `azkctl local image` and `azkctl local up` as root");
}

Result<> build_folder(const std::filesystem::path& folder, std::string_view recipe, std::vector<std::string> arguments,
                      std::span<const std::string> proxies) {
  const std::filesystem::path draft = folder.string() + ".draft";
  std::error_code problem;
  std::filesystem::remove_all(draft, problem);
  std::filesystem::create_directories(draft, problem);
  // It holds set-user-id programs that get no updates.
  if (!problem) std::filesystem::permissions(draft, std::filesystem::perms::owner_all, problem);
  if (problem) return fail(fmt::format("cannot make {}: {}", draft.string(), problem.message()));

  arguments.insert(arguments.begin(), draft);
  process::Command command = script(recipe, std::move(arguments));
  command.environment.append_range(proxies);
  core::SystemClock clock;
  const process::Output output = TRY(process::run(command, "", std::chrono::minutes(30), clock, {}));
  if (!output.succeeded) {
    std::filesystem::remove_all(draft, problem);
    std::string message = "cannot build " + folder.string() + ":";
    const std::vector<std::string_view> lines = core::split(core::trim(output.errors), '\n');
    for (const std::string_view line : std::span(lines).last(std::min<std::size_t>(lines.size(), 12))) {
      message += "\n    " + core::printable(line);
    }
    return fail(message,
                "the build needs a Debian mirror, and 3 GB in a folder that is not on an overlay file system; "
                "AZKCTL_IMAGES sets the folder");
  }
  std::filesystem::rename(draft, folder, problem);
  if (problem) return fail(fmt::format("cannot make {}: {}", folder.string(), problem.message()));
  return {};
}

}  // namespace

bool Image::is_built() const { return path_exists(debian) && path_exists(kubernetes); }

Result<Image> locate_image(const std::filesystem::path& cache, std::span<const std::filesystem::path> program_folders,
                           const std::filesystem::path& other_folder, const std::string& system) {
  TRY(require_root());
  Image image{.system = system.empty() ? "debian-12" : system};
  std::string recipe = fmt::format("{}{}", debian_recipe, image.system);
  image.debian = cache / ("debian-" + recipe_key(recipe));
  recipe += kubernetes_recipe;
  for (const std::string_view name : {"etcd", "etcdctl", "kube-apiserver", "kube-controller-manager", "kube-proxy",
                                      "kube-scheduler", "kubeadm", "kubectl", "kubelet"}) {
    const auto found = process::find_program(name, program_folders);
    if (!found) {
      return fail(fmt::format("sandboxes need {}, which is neither beside azkctl-local nor on PATH", name),
                  "install conda-forge's etcd, kubernetes-server and kubernetes-client (`./dev build` does)");
    }
    image.programs.push_back(*found);
    recipe += fingerprint(*found);
    if (other_folder.empty() || name.starts_with("etcd")) continue;
    if (!path_exists(other_folder / name))
      return fail(fmt::format("{} has no {}", other_folder.string(), name), "correct or unset AZKCTL_OTHER_KUBERNETES");
    image.programs.push_back(other_folder / name);
    recipe += fingerprint(other_folder / name);
  }
  image.kubernetes = cache / ("kubernetes-" + recipe_key(recipe));
  return image;
}

Result<> build_image(const Image& image, std::span<const std::string> proxies,
                     const std::function<void(const std::string&)>& on_progress) {
  TRY(require_tools({"mmdebstrap", "dpkg-deb", "systemd-nspawn", "nft", "ip", "nsenter", "unshare"}));
  if (!path_exists(image.debian)) {
    on_progress("Fetching Debian, which takes about a minute.");
    TRY(build_folder(image.debian, debian_recipe, {image.system}, proxies));
  }
  if (path_exists(image.kubernetes)) return {};
  on_progress("Adding Kubernetes to the image.");
  std::vector<std::string> arguments{image.debian};
  arguments.append_range(image.programs);
  return build_folder(image.kubernetes, kubernetes_recipe, std::move(arguments), {});
}

Result<> check_host(const Image& image) {
  if (!image.is_built()) {
    return fail("the sandbox image is not built", "run `azkctl local image`, then `azkctl local down` and `up`");
  }
  if (!path_exists("/sys/fs/cgroup/cgroup.controllers") && !path_exists("/sys/fs/cgroup/unified/cgroup.controllers")) {
    return fail("sandboxes need cgroup v2",
                "mount cgroup v2 on /sys/fs/cgroup, or beside v1 on /sys/fs/cgroup/unified");
  }
  return require_tools({"systemd-nspawn", "nft", "ip", "nsenter", "unshare"});
}

}  // namespace azkctl::local::sandbox
