#include "local/kubernetes/programs.h"

#include <fmt/format.h>

#include "base/process/program.h"

namespace azkctl::local::kubernetes {

Result<Programs> find_programs(std::span<const std::filesystem::path> folders) {
  Programs programs;
  for (const auto& [name, path] : {std::pair{"etcd", &programs.etcd},
                                   {"kube-apiserver", &programs.api_server},
                                   {"kube-controller-manager", &programs.controller_manager},
                                   {"kube-scheduler", &programs.scheduler}}) {
    const auto found = process::find_program(name, folders);
    if (!found) {
      return fail(fmt::format("{} is neither beside azkctl-local nor on PATH", name),
                  "install conda-forge's etcd and kubernetes-server (`./dev build` does), or add --no-kubernetes");
    }
    *path = *found;
  }
  return programs;
}

}  // namespace azkctl::local::kubernetes
