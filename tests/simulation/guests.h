// A working fake of a kubeadm cluster's machines: it gives each of azkctl's scripts the effect that it has on
// Kubernetes and etcd, and fails where kubeadm would. The scripts themselves run in tests/e2e/test_self_managed.py.
#pragma once

#include <map>
#include <set>
#include <string>

#include "base/core/version.h"
#include "base/pki/certificate.h"
#include "bootstrap/api_server.h"
#include "tests/simulation/kubernetes.h"

namespace azkctl::simulation {

class Guests {
 public:
  Guests(local::azure::Cloud& cloud, Kubernetes& kubernetes, core::Clock& clock)
      : cloud_(cloud), kubernetes_(kubernetes), clock_(clock) {}

  // Boots the new machines, and runs the scripts that are due.
  void step();

  struct Member {
    std::string machine_uid;
    core::Version api_server;
    core::Time certificates_end;
    bootstrap::Encryption encryption = bootstrap::Encryption::None;
    std::string plane_files;  // As in the setting PLANE_FILES.
  };
  std::map<std::string, Member> etcd;  // By host.
  core::Version hosted_api_server;     // A tenant's version, since a tenant has no etcd members here.
  std::set<std::string> snapshots;
  std::map<std::string, std::string> guards;  // By the machine's uid: the metadata addresses that pods cannot reach.
  std::set<std::string> powerless;            // The uids of machines that answer nothing.

  using Settings = std::map<std::string, std::string>;
  std::map<std::string, Settings> files;  // The setup files, by the machine's uid and then by path.
  int restarts = 0;                       // How often an API server restarted for new settings.
  std::set<std::string> rewatched;        // The hosts whose API clients were restarted after a restore.
  bool takes_hourly_backups = true;
  std::set<std::string> damaged;  // The names of the backups that cannot be read.

 private:
  Result<std::string> run(const local::azure::Machine& machine, const std::string& script, Settings settings);
  Result<std::string> join(const local::azure::Machine& machine, Settings& settings);
  Result<std::string> trim_members(Settings& settings);
  Result<std::string> upgrade(const std::string& host, Settings& settings);
  Result<std::string> init_cluster(const local::azure::Machine& machine, Settings& settings);
  Result<std::string> reconfigure(const std::string& host, Settings& settings);
  void start_control_plane(const local::azure::Machine& machine, const core::Version& version,
                           const std::string& plane_files);
  bool is_member(const local::azure::Machine& machine) const;
  void check_etcd_majority();

  // These are in guest_backups.cc.
  Result<std::string> run_for_backups(const local::azure::Machine& machine, const std::string& purpose,
                                      Settings& settings);
  Result<std::string> back_up(const local::azure::Machine& machine, const std::string& kind);
  Result<std::string> restore(const local::azure::Machine& machine, Settings& settings);
  void take_hourly_backup();
  bool answers(const Member& member) const;

  local::azure::Cloud& cloud_;
  Kubernetes& kubernetes_;
  core::Clock& clock_;
  pki::Identity authority_ = pki::make_authority("kubernetes");
  std::map<std::string, local::azure::Machine> machines_;  // By uid.
  std::uint64_t seen_revision_ = 0;

  std::map<std::string, Json> without_majority_;  // What the members still have while Kubernetes is down.
  std::map<std::string, Json> fetched_;           // By the machine's uid.
  core::Time last_backup_ = core::Time::max();
};

}  // namespace azkctl::simulation
