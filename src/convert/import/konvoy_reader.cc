#include "convert/import/konvoy_reader.h"

#include <array>

#include <fmt/format.h>

#include "base/core/text.h"
#include "base/yaml/convert.h"

namespace azkctl::convert {
namespace {

// By the end of a path.
constexpr auto konvoy_reasons = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"imageRegistries", "no login is copied; give the pods an imagePullSecret"},
    {"imageRegistries[].server", "only the default registry becomes mirrors.images"},
    {".username", "no login is copied; give the pods an imagePullSecret"},
    {".password", "it is a secret"},
    {".auth", "it is a secret"},
    {".identityToken", "it is a secret"},
    {"Proxy", "azkctl sets no proxy on nodes; for a closed network there is spec.mirrors"},
    {".keepalived", "on Azure a load balancer is in front of the API"},
    {".containerd", "the bootstrap installs and configures today's containerd"},
    {"containerRuntime", "the bootstrap installs and configures today's containerd"},
    {"calico.version", "today's Calico is installed"},
    {"calico.mtu", "Calico finds the MTU by itself"},
    {".etcd", "kubeadm chooses etcd's image"},
    {".gpu", "add NVIDIA's GPU operator to spec.addons"},
    {".operatingSystem", "the machines run Ubuntu"},
    {"osPackages", "the machines run Ubuntu; for a closed network there is mirrors.packages"},
    {"autoProvisioning", "a pool with autoscale gets the cluster autoscaler"},
    {".configRepository", "add-ons come from their makers' charts"},
    {".configVersion", "add-ons come from their makers' charts"},
    {".addonRepository", "for a closed network there is mirrors.charts"},
    {".aws", "it has no effect on Azure"},
    {".gcp", "it has no effect on Azure"},
    {".vsphere", "it has no effect on Azure"},
    {".docker", "it has no effect on Azure"},
    {".imageName", "it has no effect on Azure"},
    {".rootVolumeIOPS", "it has no effect on Azure"},
    {".imagefsVolumeDevice", "it has no effect on Azure"},
});

std::string_view konvoy_reason(const std::string& path) {
  if (path.contains("'s values.")) return "today's chart has no such value, or takes it in another form";
  for (const auto& [end, reason] : konvoy_reasons) {
    if (path.ends_with(end)) return reason;
  }
  return "azkctl has no such setting";
}

bool is_partly_read(const KonvoyReader& reader, const yaml::Node& node) {
  const auto is_read = [&](const yaml::Node& part) { return is_partly_read(reader, part); };
  return reader.used.contains(&node) || std::ranges::any_of(node.items, is_read) ||
         std::ranges::any_of(node.entries, is_read, &yaml::Entry::value);
}

}  // namespace

void KonvoyReader::reject(const yaml::Node& node, std::string message, std::string help) {
  if (error) return;
  error = {.rule = "bad-value",
           .file = file,
           .position = node.position,
           .message = std::move(message),
           .help = std::move(help)};
}

const yaml::Node& KonvoyReader::find(const yaml::Node& from, std::string_view path) {
  static const yaml::Node absent;
  const yaml::Node* node = &from;
  for (const std::string_view key : core::split(path, '.')) {
    if (key.empty()) continue;
    if (node->kind != yaml::Kind::Mapping && node->kind != yaml::Kind::Null)
      reject(*node, fmt::format("this must be a mapping, which may hold '{}'", key));
    node = node->find(key);
    if (node == nullptr) return absent;
  }
  return *node;
}

std::span<const yaml::Node> KonvoyReader::items(const yaml::Node& from, std::string_view path) {
  const yaml::Node& node = find(from, path);
  if (node.kind != yaml::Kind::Sequence && node.kind != yaml::Kind::Null)
    reject(node, fmt::format("{} must be a list", path));
  return node.items;
}

std::string KonvoyReader::text(const yaml::Node& from, std::string_view path, std::string_view fallback) {
  const yaml::Node& node = find(from, path);
  used.insert(&node);
  if (node.kind == yaml::Kind::Sequence || node.kind == yaml::Kind::Mapping)
    reject(node, fmt::format("{} must be a single value", path.empty() ? "this" : path));
  if (!node.quoted && (node.text.starts_with("“") || node.text.starts_with("‘")))
    reject(node, "YAML reads typographic quotes as part of the text", "retype them as straight quotes");
  return std::string(node.text.empty() ? fallback : node.text);
}

int KonvoyReader::number(const yaml::Node& from, std::string_view path, int fallback) {
  constexpr int most = 1'000'000;
  const std::string written = text(from, path);
  const std::int64_t value = core::parse_integer(written).value_or(-1);
  if (value >= 0 && value <= most) return static_cast<int>(value);
  if (!written.empty()) reject(find(from, path), fmt::format("{} must be a whole number", path));
  return fallback;
}

bool KonvoyReader::flag(const yaml::Node& from, std::string_view path, bool fallback) {
  const std::string written = text(from, path);
  const std::optional<bool> value = yaml::parse_boolean(written);
  if (!value && !written.empty()) reject(find(from, path), fmt::format("{} must be true or false", path));
  return value.value_or(fallback);
}

std::vector<std::string> KonvoyReader::texts(const yaml::Node& from, std::string_view path) {
  std::vector<std::string> all;
  for (const yaml::Node& item : items(from, path)) all.push_back(text(item, ""));
  return all;
}

void KonvoyReader::list_rest(const yaml::Node& node, const std::string& path) {
  if (used.contains(&node)) return;
  for (const yaml::Node& item : node.items) list_rest(item, path + "[]");
  for (const yaml::Entry& entry : node.entries) {
    const std::string inner = path.empty() ? entry.key : fmt::format("{}.{}", path, entry.key);
    const bool is_empty =
        entry.value.kind == yaml::Kind::Null || (entry.value.kind == yaml::Kind::Sequence && entry.value.items.empty());
    if (is_empty || is_partly_read(*this, entry.value)) {
      list_rest(entry.value, inner);
    } else {
      result.drop({file, entry.position.line, entry.position.column},
                  fmt::format("{} is left out: {}", inner, konvoy_reason(inner)));
    }
  }
}

}  // namespace azkctl::convert
