// What machines boot from and what the mirrors serve. It is built once and shared by all clouds.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/core/result.h"

namespace azkctl::local::sandbox {

// Where machines find the mirrors of packages and images, as kubernetes.sh and mirrors.conf have it.
inline constexpr auto mirror_address = "192.0.2.10";

// Stand-ins for Azure's two services to machines. Nothing here ever dials the real ones' addresses.
inline constexpr auto wire_server_address = "192.0.2.16";
inline constexpr auto metadata_address = "192.0.2.254";

// The newest minor in the mirror of packages: that of pixi.toml's Kubernetes.
inline constexpr auto mirrored_minor = "1.34";

// Each folder is named after its recipe and appears only when it is complete. The scripts tell what is in them.
struct Image {
  std::string system;  // As debian.sh takes it.
  std::filesystem::path debian;
  std::filesystem::path kubernetes;
  std::vector<std::string> programs;  // The Kubernetes programs that go into the image.

  bool is_built() const;
};

// Where in the cache the image belongs that is made of the Kubernetes in `program_folders`, and of a second
// minor in `other_folder` unless that is empty.
Result<Image> locate_image(const std::filesystem::path& cache, std::span<const std::filesystem::path> program_folders,
                           const std::filesystem::path& other_folder, const std::string& system);

// Builds what is missing. `proxies` are NAME=VALUE for apt. Only one process at a time may do so in a cache.
Result<> build_image(const Image& image, std::span<const std::string> proxies,
                     const std::function<void(const std::string&)>& on_progress);

// Why this process cannot boot machines from the image, and what to do about it.
Result<> check_host(const Image& image);

}  // namespace azkctl::local::sandbox
