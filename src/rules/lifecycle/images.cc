// Rules for the images of machines outside AKS, as far as a marketplace URN tells.
#include <fmt/format.h>

#include "blueprint/machines/machine_group.h"
#include "rules/lifecycle/lifecycle.h"

namespace azkctl::rules {
namespace {

// Parts of the publishers and offers of systems that have no apt.
constexpr auto without_apt =
    config::words("almalinux", "azure-linux", "azurelinux", "centos", "coreos", "fedora", "flatcar", "freebsd",
                  "mariner", "oracle-linux", "redhat", "rhel", "rocky", "sles", "suse", "windows");

// Parts of those that come with containerd and Kubernetes, as Cluster API's do.
constexpr auto with_kubernetes = config::words("cncf-upstream", "k8s", "kubernetes");

bool has_any(std::string_view text, std::span<const std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.contains(part); });
}

Remedy use_default_image(const Machines& machines) {
  return use(machines.at("image"), blueprint::default_image(machines.size));
}

// In lower case. Empty for an image's id, whose name says nothing of its content.
std::string urn_of(const Machines& machines) {
  return core::split(*machines.image, ':').size() == 4 ? core::lower(*machines.image) : "";
}

}  // namespace

bool report_image_without_apt(Review& review, const Machines& machines) {
  const std::string urn = urn_of(machines);
  if (!has_any(urn, without_apt) || (has_any(urn, with_kubernetes) && !urn.contains("windows"))) return false;
  review.add(
      "image-without-apt", machines.at("image"),
      "this image has no apt, which azkctl needs to install containerd and Kubernetes",
      {use_default_image(machines), advise("use an image of your own that already has containerd and Kubernetes")});
  return true;
}

void check_retiring_image(Review& review, const Machines& machines) {
  const std::string urn = urn_of(machines);
  // Ubuntu Pro gets patches for five more years.
  if (urn.contains("-pro") || !review.is_sound(machines.at("image"))) return;
  for (const catalog::Retirement& image : catalog::retirements(catalog::Subject::Image)) {
    if (!has_any(std::string_view(urn).substr(0, urn.rfind(':')), image.keys)) continue;
    review.retiring.push_back(&image);
    review.add("retired-image", machines.at("image"),
               fmt::format("free support for {} {}", image.name, ending(image.ends, review.context.today)),
               {use_default_image(machines)});
  }
}

}  // namespace azkctl::rules
