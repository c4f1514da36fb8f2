#include "local/addons/chart_repository.h"

#include <array>
#include <numeric>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "base/yaml/convert.h"
#include "base/yaml/parse.h"

namespace azkctl::local::addons {
namespace {

constexpr auto chart_files = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "local/addons/charts.inc"
});

// A file in the ustar format.
std::string tar_entry(const std::string& path, std::string_view content) {
  constexpr std::size_t block = 512;
  std::string entry(block, '\0');
  const auto write = [&](std::size_t offset, const std::string& text) { entry.replace(offset, text.size(), text); };
  write(0, path);
  write(100, "0000644");
  write(124, fmt::format("{:011o}", content.size()));
  write(148, "        0");  // The checksum counts as spaces, and a regular file's type follows it.
  write(257, "ustar");
  write(263, "00");
  write(148, fmt::format("{:07o}", std::accumulate(entry.begin(), entry.end(), 0)));
  entry += content;
  entry.resize((entry.size() + block - 1) / block * block);
  return entry;
}

// Helm insists on gzip, whose blocks may be stored uncompressed. RFC 1951, section 3.2.4, and RFC 1952.
std::string gzip(std::string_view data) {
  constexpr std::size_t largest_block = 0xFFFF;
  std::string packed("\x1F\x8B\x08\0\0\0\0\0\0\xFF", 10);
  const auto number = [&](std::size_t value, unsigned bytes) {
    for (unsigned i = 0; i < bytes; ++i) packed += static_cast<char>(value >> (8 * i));
  };
  for (std::size_t start = 0; start < data.size(); start += largest_block) {
    const std::string_view block = data.substr(start, largest_block);
    number(start + largest_block >= data.size() ? 1 : 0, 1);
    number(block.size(), 2);
    number(~block.size(), 2);
    packed += block;
  }
  std::uint32_t crc = ~0U;
  for (const char byte : data) {
    crc ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1U) ^ ((crc & 1U) * 0xEDB88320U);
  }
  number(~crc, 4);
  number(data.size(), 4);
  return packed;
}

// A file that lies beside the charts is a template of each.
std::string archive_of(const std::string& chart) {
  std::string tar;
  for (const auto& [path, content] : chart_files) {
    if (path.starts_with(chart + "/")) tar += tar_entry(std::string(path), content);
    if (!path.contains('/')) tar += tar_entry(fmt::format("{}/templates/{}", chart, path), content);
  }
  return gzip(tar + std::string(1024, '\0'));
}

}  // namespace

ChartRepository::ChartRepository() {
  Json index = {{"apiVersion", "v1"}};
  for (const auto& [path, content] : chart_files) {
    if (!path.ends_with("/Chart.yaml")) continue;
    Json chart = yaml::to_json(yaml::parse(content, std::string(path)).value().front());
    const std::string name = core::text_at(chart, "/name");
    const std::string file = fmt::format("{}-{}.tgz", name, core::text_at(chart, "/version"));
    files_[file] = archive_of(name);
    chart["urls"].push_back(file);
    chart["digest"] = pki::hex(pki::sha256(files_[file]));
    index["entries"][name].push_back(chart);
  }
  files_["index.yaml"] = core::dump(index);
}

Result<http::Response> ChartRepository::send(const http::Request& request, const std::stop_token& /*stop*/) {
  const auto file = files_.find(request.url.substr(request.url.rfind('/') + 1));
  if (request.method != "GET" || file == files_.end()) return http::Response{.status = 404};
  return http::Response{.status = 200, .body = file->second};
}

}  // namespace azkctl::local::addons
