#include "local/azure/compute/machine_profile.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/azure/draft.h"
#include "local/azure/identity/roles.h"

namespace azkctl::local::azure {
namespace {

const Json& profile_defaults() {
  static const Json defaults = Json::parse(
#include "local/azure/compute/profile_defaults.json.inc"
  );
  return defaults;
}

// Null for an image that is not in the table. There is no list of all images, so such an image is taken to exist.
const Json& facts_of_image(const Json& image) {
  static const Json images = Json::parse(
#include "local/azure/compute/images.json.inc"
  );
  const std::string urn = fmt::format("{}:{}:{}", core::text_at(image, "/publisher"), core::text_at(image, "/offer"),
                                      core::text_at(image, "/sku"));
  return core::at(images, core::child_pointer("", core::lower(urn)));
}

std::string gallery_id_of(const Json& image) {
  return core::text_at(image, "/id") + core::text_at(image, "/communityGalleryImageId") +
         core::text_at(image, "/sharedGalleryImageId");
}

Answer<> check_image(const Json& image, const Size& size) {
  if (const std::string id = gallery_id_of(image); !id.empty()) {
    if (id.starts_with('/') && core::contains_ignoring_case(id, "/images/") && !image.contains("publisher")) return {};
    return invalid_parameter(
        fmt::format("imageReference takes either an image's id or a URN, and '{}' is neither.", id));
  }
  for (const auto* part : {"/publisher", "/offer", "/sku", "/version"}) {
    if (core::text_at(image, part).empty()) return invalid_parameter(fmt::format("imageReference{} is missing.", part));
  }
  const std::string version = core::lower(core::text_at(image, "/version"));
  if (version != "latest" &&
      (version.find_first_not_of("0123456789.") != std::string::npos || std::ranges::count(version, '.') != 2)) {
    return invalid_parameter("imageReference.version must be 'latest', or three numbers with dots between.");
  }
  if (facts_of_image(image).is_null()) return {};
  const std::string generation = generation_of(image);
  const bool is_arm = core::contains_ignoring_case(core::text_at(image, "/sku"), "arm64");
  if (size.generations.contains(generation) && is_arm == (size.architecture == "Arm64")) return {};
  return refuse("BadRequest", fmt::format("{} cannot boot an {} image of Hyper-V generation {}.", size.name,
                                          is_arm ? "Arm64" : "x64", generation));
}

Answer<> shape_disk_kind(Json& disk, const Size& size, ProfileOf holder) {
  if (holder == ProfileOf::Uniform && disk.contains("deleteOption") &&
      core::text_at(disk, "/createOption") != "Attach") {
    return invalid_parameter("deleteOption is only for the disks of a Flexible scale set.");
  }
  if (holder != ProfileOf::Uniform)
    put_default(disk, "/deleteOption", holder == ProfileOf::Plain ? "Detach" : "Delete");
  if (core::text_at(disk, "/createOption") == "Attach") return {};
  put_default(disk, "/managedDisk/storageAccountType", size.premium_io == 1 ? "Premium_LRS" : "Standard_LRS");
  if (size.premium_io == 0 && core::text_at(disk, "/managedDisk/storageAccountType").starts_with("Premium")) {
    return invalid_parameter(fmt::format("{} takes no Premium disk.", size.name));
  }
  return {};
}

// https://learn.microsoft.com/azure/virtual-machines/ephemeral-os-disks#size-requirements
Answer<> shape_ephemeral_disk(Json& disk, const Size& size) {
  if (core::text_at(disk, "/caching") != "ReadOnly")
    return invalid_parameter("An ephemeral OS disk's caching must be ReadOnly.");
  if (disk.value("deleteOption", "Delete") != "Delete")
    return invalid_parameter("An ephemeral OS disk cannot be detached.");
  const char* usual = size.cache_mib.value_or(0) > 0  ? "CacheDisk"
                      : size.nvme_mib.value_or(0) > 0 ? "NvmeDisk"
                                                      : "ResourceDisk";
  put_default(disk, "/diffDiskSettings/placement", usual);
  const std::string placement = core::text_at(disk, "/diffDiskSettings/placement");
  const auto mib = placement == "CacheDisk" ? size.cache_mib : placement == "NvmeDisk" ? size.nvme_mib : size.temp_mib;
  const std::int64_t gib = core::integer_at(disk, "/diskSizeGB");
  if (size.ephemeral_os_disk != 0 && (!mib || gib <= *mib / 1024)) return {};
  return refuse("NotSupported",
                fmt::format("An ephemeral OS disk of {} GiB does not fit the {} of {}.", gib, placement, size.name));
}

Answer<> shape_system_disk(Json& storage, const Size& size, ProfileOf holder) {
  const bool windows = core::contains_ignoring_case(core::text_at(storage, "/imageReference/publisher"), "Windows");
  Json& disk = storage["osDisk"];
  const bool ephemeral = disk.contains("diffDiskSettings");
  put_default(disk, "/osType", windows ? "Windows" : "Linux");
  put_default(disk, "/createOption", "FromImage");
  put_default(disk, "/caching", ephemeral ? "ReadOnly" : holder == ProfileOf::Uniform ? "None" : "ReadWrite");
  if (core::text_at(disk, "/createOption") != "FromImage" || disk.contains("vhd")) {
    return invalid_parameter("The local cloud makes an OS disk only as a managed one, from an image.");
  }
  const std::int64_t of_image = windows ? 127 : 30;
  put_default(disk, "/diskSizeGB", of_image);
  if (const auto gib = core::integer_at(disk, "/diskSizeGB"); gib < of_image || gib > 4095) {
    return refuse("OperationNotAllowed",
                  fmt::format("The OS disk must have from {} GiB, as its image, to 4095.", of_image), 409);
  }
  if (ephemeral) {
    put_default(disk, "/managedDisk/storageAccountType", "Standard_LRS");
    if (holder != ProfileOf::Uniform) put_default(disk, "/deleteOption", "Delete");
    TRY(shape_ephemeral_disk(disk, size));
  }
  return shape_disk_kind(disk, size, holder);
}

Answer<> shape_data_disks(Json& storage, const Size& size, ProfileOf holder) {
  if (!storage.contains("dataDisks")) return {};
  Json& disks = storage["dataDisks"];
  if (!disks.is_array()) return invalid_parameter("dataDisks must be a JSON array.");
  if (size.data_disks && std::ssize(disks) > *size.data_disks) {
    return refuse("OperationNotAllowed",
                  fmt::format("The maximum number of data disks on {} is {}.", size.name, *size.data_disks), 409);
  }
  std::set<std::int64_t> luns;
  for (Json& disk : disks) {
    if (const auto lun = core::integer_at(disk, "/lun", -1); lun < 0 || lun > 63 || !luns.insert(lun).second) {
      return invalid_parameter("Each data disk needs a LUN of its own, from 0 to 63.");
    }
    const std::string option = core::text_at(disk, "/createOption");
    if (option != "Attach" && (option != "Empty" || core::integer_at(disk, "/diskSizeGB") < 1)) {
      return invalid_parameter("A data disk's createOption must be Attach, or Empty with a diskSizeGB.");
    }
    put_default(disk, "/caching", "None");
    TRY(shape_disk_kind(disk, size, holder));
  }
  return {};
}

// The limits are those of OSProfile and VirtualMachineScaleSetOSProfile in Compute's API specification.
Answer<> check_login_names(const Json& os, bool windows) {
  const std::string user = core::text_at(os, "/adminUsername");
  if (user.empty() || user.size() > 64 ||
      std::ranges::contains(profile_defaults().at("reservedUsers"), Json(core::lower(user)))) {
    return invalid_parameter(fmt::format("adminUsername cannot be '{}'.", user));
  }
  const bool is_prefix = os.contains("computerNamePrefix");
  const std::string name = core::text_at(os, is_prefix ? "/computerNamePrefix" : "/computerName");
  const std::size_t longest = (windows ? 15 : 64) - (is_prefix ? 6 : 0);
  if (name.empty() || name.size() > longest ||
      name.find_first_of("`~!@#$%^&*()=+_[]{}\\|;:'\",<>/? \n") != std::string::npos) {
    return invalid_parameter(
        fmt::format("The computer name '{}' must be 1 to {} letters, digits, dots or hyphens.", name, longest));
  }
  return {};
}

Answer<> shape_os_profile(Json& os, bool windows, bool has_password) {
  Json whole = profile_defaults().at("osProfile");
  whole.update(profile_defaults().at(windows ? "Windows" : "Linux"));
  if (!os.is_null()) whole.merge_patch(os);
  os = std::move(whole);
  TRY(check_login_names(os, windows));

  const Json& keys = core::list_at(os, "/linuxConfiguration/ssh/publicKeys");
  if (core::flag_at(os, "/linuxConfiguration/disablePasswordAuthentication") ? keys.empty() : !has_password) {
    return invalid_parameter("A login needs adminPassword, or disablePasswordAuthentication and an SSH key.");
  }
  const std::string path = fmt::format("/home/{}/.ssh/authorized_keys", core::text_at(os, "/adminUsername"));
  for (const Json& key : keys) {
    const std::string data = core::text_at(key, "/keyData");
    if (!data.starts_with("ssh-rsa ") && !data.starts_with("ssh-ed25519 ")) {
      return invalid_parameter("linuxConfiguration.ssh.publicKeys.keyData must be an RSA or Ed25519 key.");
    }
    if (core::text_at(key, "/path") != path)
      return invalid_parameter(fmt::format("An SSH key's path must be {}.", path));
  }
  return {};
}

Answer<> shape_spot(Json& profile, const Size& size) {
  if (!is_spot(profile)) {
    if (!profile.contains("evictionPolicy") && !profile.contains("billingProfile")) return {};
    return invalid_parameter("evictionPolicy and billingProfile are only for Spot machines.");
  }
  if (size.spot == 0) return refuse("SkuNotAvailable", fmt::format("{} is not offered as Spot.", size.name), 409);
  put_default(profile, "/evictionPolicy", "Deallocate");
  put_default(profile, "/billingProfile/maxPrice", -1.0);
  if (const Json& price = core::at(profile, "/billingProfile/maxPrice");
      !price.is_number() || (price <= 0 && price != -1)) {
    return invalid_parameter("maxPrice must be above 0, or -1.");
  }
  if (profile["evictionPolicy"] != "Delete" &&
      !core::at(profile, "/storageProfile/osDisk/diffDiskSettings").is_null()) {
    return invalid_parameter("A Spot machine with an ephemeral OS disk needs the evictionPolicy Delete.");
  }
  return {};
}

}  // namespace

Answer<const Size*> offered_size(const std::string& name, const Json& resource) {
  const Size* size = find_size(name);
  if (size == nullptr) return invalid_parameter(fmt::format("There is no size '{}'.", name));
  const Region& region = *find_region(core::text_at(resource, "/location"));
  const auto zones = zones_of(*size, region);
  if (!zones) return refuse("SkuNotAvailable", fmt::format("{} is not available in {}.", size->name, region.name), 409);
  for (const Json& zone : core::list_at(resource, "/zones")) {
    const std::string digit = core::text_at(zone, "");
    if (digit.size() == 1 && (*zones == "?" || zones->contains(digit))) continue;
    TRY(check_region_has_zones(resource));
    return refuse("SkuNotAvailable",
                  fmt::format("{} is not available in zone {} of {}.", size->name, core::dump(zone), region.name), 409);
  }
  return size;
}

Answer<> shape_profile(Json& profile, const Size& size, ProfileOf holder, bool has_password) {
  Json& storage = profile["storageProfile"];
  TRY(check_image(core::at(storage, "/imageReference"), size));
  TRY(shape_system_disk(storage, size, holder));
  TRY(shape_data_disks(storage, size, holder));
  TRY(shape_os_profile(profile["osProfile"], core::text_at(storage, "/osDisk/osType") == "Windows", has_password));
  return shape_spot(profile, size);
}

Answer<> check_custom_data(const Json& custom_data) {
  if (custom_data.is_null()) return {};
  const Result<std::string> bytes = pki::from_base64(core::text_at(custom_data, ""));
  if (custom_data.is_string() && bytes && bytes->size() <= 65535) return {};
  return invalid_parameter("customData must be Base64, of 65535 bytes at most.");
}

Answer<> check_accelerated_networking(const Json& interface, const Size& size) {
  if (!core::flag_at(interface, "/properties/enableAcceleratedNetworking") || size.accelerated_networking != 0)
    return {};
  return refuse("VMSizeIsNotPermittedToEnableAcceleratedNetworking",
                fmt::format("{} has no accelerated networking.", size.name));
}

Answer<> shape_assigned_identities(Subscription& subscription, const Draft& draft) {
  const std::string type = core::text_at(draft.body, "/identity/type");
  if (type.empty() || type == "None") {
    draft.body.erase("identity");
    return {};
  }
  Json& identity = draft.body["identity"];
  if (type.contains("SystemAssigned")) {
    if (!identity.contains("principalId")) identity["principalId"] = new_principal(subscription);
    identity["tenantId"] = tenant_id;
  }
  if (!type.contains("UserAssigned")) {
    identity.erase("userAssignedIdentities");
    return {};
  }
  Json& assigned = identity["userAssignedIdentities"];
  if (!assigned.is_object() || assigned.empty()) return invalid_parameter("userAssignedIdentities names no identity.");
  for (const auto& [id, ids] : assigned.items()) {
    const core::Document found = subscription.store.find(id);
    if (core::text_at(*found, "/type") != identity_type) {
      return refuse_at_gateway(400, "FailedIdentityOperation", fmt::format("There is no identity {}.", id));
    }
    ids = {{"clientId", core::at(*found, "/properties/clientId")},
           {"principalId", core::at(*found, "/properties/principalId")}};
  }
  return {};
}

std::string exact_version(const Json& image) {
  const std::string id = gallery_id_of(image);
  const bool names_version = core::contains_ignoring_case(id, "/versions/");
  std::string version = names_version ? id.substr(id.rfind('/') + 1) : core::text_at(image, "/version");
  if (!version.empty() && !core::equals_ignoring_case(version, "latest")) return version;
  const std::string latest = core::text_at(facts_of_image(image), "/latest");
  return latest.empty() ? "1.0.0" : latest;
}

std::string generation_of(const Json& image) { return core::text_at(facts_of_image(image), "/generation"); }

bool is_spot(const Json& profile) { return core::text_at(profile, "/priority") == "Spot"; }

std::unexpected<Refusal> invalid_parameter(std::string message) {
  return refuse("InvalidParameter", std::move(message));
}

}  // namespace azkctl::local::azure
