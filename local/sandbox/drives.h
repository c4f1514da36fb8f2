// A machine's data disks: sparse files on loop devices.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/core/file.h"

namespace azkctl::local::sandbox {

struct Disk {
  int lun = 0;
  std::filesystem::path file;
  std::int64_t size_gib = 0;

  auto operator<=>(const Disk&) const = default;
};

// The kernel frees a device once it is let go here and nothing has it mounted, however this process ends.
class Drives {
 public:
  // Holds these disks and no others. Makes a file that is not there, and grows one that is smaller.
  Result<> hold(std::span<const Disk> disks);

  // LUN:LOOP-NUMBER for each, as disks.sh reads them.
  std::vector<std::string> arguments() const;

 private:
  struct Drive {
    Disk disk;
    int number = 0;  // As in /dev/loopN.
    core::Descriptor device;
  };

  static Result<Drive> attach(const Disk& disk);

  std::map<int, Drive> drives_;  // By LUN.
};

}  // namespace azkctl::local::sandbox
