#include "local/sandbox/drives.h"

#include <algorithm>
#include <cerrno>

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/loop.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace azkctl::local::sandbox {
namespace {

Result<core::Descriptor> open_backing_file(const Disk& disk) {
  std::error_code ignored;
  std::filesystem::create_directories(disk.file.parent_path(), ignored);
  core::Descriptor file(::open(disk.file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  const off_t size = disk.size_gib << 30U;
  if (!file || (::lseek(file.get(), 0, SEEK_END) < size && ::ftruncate(file.get(), size) != 0)) {
    return core::fail_with_errno("make", disk.file);
  }
  return file;
}

}  // namespace

Result<> Drives::hold(std::span<const Disk> disks) {
  std::erase_if(drives_, [&](const auto& entry) {
    return std::ranges::none_of(
        disks, [&](const Disk& disk) { return disk.lun == entry.first && disk.file == entry.second.disk.file; });
  });
  for (const Disk& disk : disks) {
    if (!drives_.contains(disk.lun)) drives_.emplace(disk.lun, TRY(attach(disk)));
    Drive& drive = drives_.at(disk.lun);
    if (drive.disk == disk) continue;
    TRY(open_backing_file(disk));
    if (::ioctl(drive.device.get(), LOOP_SET_CAPACITY) != 0) return core::fail_with_errno("grow", disk.file);
    drive.disk = disk;
  }
  return {};
}

std::vector<std::string> Drives::arguments() const {
  std::vector<std::string> all;
  all.reserve(drives_.size());
  for (const auto& [lun, drive] : drives_) all.push_back(fmt::format("{}:{}", lun, drive.number));
  return all;
}

Result<Drives::Drive> Drives::attach(const Disk& disk) {
  const core::Descriptor file = TRY(open_backing_file(disk));
  const core::Descriptor control(::open("/dev/loop-control", O_RDWR | O_CLOEXEC));
  if (!control) return core::fail_with_errno("open", "/dev/loop-control");

  // Another process may take the free device first.
  for (int tries = 0; tries < 100; ++tries) {
    const int number = ::ioctl(control.get(), LOOP_CTL_GET_FREE);
    if (number < 0) break;
    core::Descriptor device(::open(fmt::format("/dev/loop{}", number).c_str(), O_RDWR | O_CLOEXEC));
    loop_config configuration{.fd = static_cast<std::uint32_t>(file.get()), .info = {.lo_flags = LO_FLAGS_AUTOCLEAR}};
    if (device && ::ioctl(device.get(), LOOP_CONFIGURE, &configuration) == 0) {
      return Drive{.disk = disk, .number = number, .device = std::move(device)};
    }
    if (errno != EBUSY && errno != ENXIO) break;
  }
  return core::fail_with_errno("get a loop device for", disk.file);
}

}  // namespace azkctl::local::sandbox
