#include "local/sandbox/hypervisor.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <system_error>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/sandbox/agent.h"

namespace azkctl::local::sandbox {
namespace {

// A disk that is made again under one name is blank.
std::string disk_file_name(const std::string& id, const std::string& uid) {
  return pki::hex(pki::sha256(core::lower(id) + uid)).substr(0, 24);
}

TokenService tokens_in(azure::Cloud& cloud, const std::string& network) {
  return [&cloud, network](core::Ipv4 source, const http::Request& request) {
    for (const azure::Machine& machine : cloud.machines()) {
      if (virtual_network_of(machine) == network && machine.address == fmt::to_string(source))
        return cloud.token_for(machine, request);
    }
    return http::Response{.status = 403};
  };
}

}  // namespace

Hypervisor::~Hypervisor() {
  for (auto& [uid, job] : jobs_) job.request_stop();
  jobs_.clear();
  for (const auto& [uid, sandbox] : sandboxes_) sandbox->request_stop();
}

void Hypervisor::sync() {
  const bool one_has_stopped =
      std::erase_if(stopping_, [](const auto& each) { return each.second->has_stopped(); }) > 0;
  const bool rules_changed = loopback_rules_changed_.exchange(false);
  if (const std::uint64_t revision = cloud_.revision(); revision != revision_ || one_has_stopped || rules_changed) {
    revision_ = revision;
    const std::vector<azure::Machine> machines = cloud_.machines();
    const Result<> network = sync_networks(machines);
    const std::string problem = network ? "" : network.error().message;
    if (std::exchange(network_problem_, problem) != problem && !network) host_.report_error(network.error());
    sync_machines(machines, network);
    sync_jobs();
    sweep();
  }
  std::set<std::string> powerless;
  for (const auto& [uid, sandbox] : sandboxes()) {
    if (!sandbox->is_starting() && !sandbox->is_running()) powerless.insert(uid);
  }
  cloud_.set_powerless(std::move(powerless));
  for (const auto& [id, router] : routers_) {
    if (const Result<> followed = router->follow_probes(); !followed) host_.report_error(followed.error());
  }
}

bool Hypervisor::is_starting() {
  return std::ranges::any_of(sandboxes(), [](const auto& each) { return each.second->is_starting(); });
}

std::vector<azure::Machine> Hypervisor::running() {
  std::vector<azure::Machine> machines;
  for (const auto& [uid, sandbox] : sandboxes()) {
    if (sandbox->is_running()) machines.push_back(sandbox->wanted().machine);
  }
  std::ranges::sort(machines, {}, &azure::Machine::id);
  return machines;
}

Result<process::Output> Hypervisor::run(const std::string& machine_uid, std::vector<std::string> argv,
                                        std::string_view input, const std::stop_token& stop) {
  const MachineFolder folder = TRY(find(machine_uid))->folder();
  core::SystemClock clock;
  return process::run(folder.enter(std::move(argv)), input, std::chrono::minutes(2), clock, stop);
}

Result<int> Hypervisor::forward(const std::string& machine_uid, int port) {
  return TRY(find(machine_uid))->forward(port);
}

void Hypervisor::set_loopback_rules(const std::string& owner, std::vector<LoopbackRule> loopback_rules) {
  const std::scoped_lock lock(mutex_);
  if (loopback_rules_[owner] == loopback_rules) return;
  loopback_rules_[owner] = std::move(loopback_rules);
  loopback_rules_changed_ = true;
}

std::map<std::string, std::vector<LoopbackRule>> Hypervisor::loopback_rules_by_network() {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, std::vector<LoopbackRule>> found;
  for (const LoopbackRule& rule : loopback_rules_ | std::views::values | std::views::join)
    found[rule.network].push_back(rule);
  return found;
}

Hypervisor::Sandboxes Hypervisor::sandboxes() {
  const std::scoped_lock lock(mutex_);
  return sandboxes_;
}

Result<std::shared_ptr<Sandbox>> Hypervisor::find(const std::string& machine_uid) {
  const std::scoped_lock lock(mutex_);
  const auto found = sandboxes_.find(machine_uid);
  if (found != sandboxes_.end() && found->second->is_running()) return found->second;
  return fail("the machine " + machine_uid + " is not running");
}

void Hypervisor::read_network() {
  NetworkResources before = std::exchange(network_, {});
  for (const char* type : {"virtualNetworks", "virtualNetworks/subnets", "networkSecurityGroups", "routeTables",
                           "natGateways", "publicIPAddresses", "loadBalancers"}) {
    for (const core::Document& resource : cloud_.resources(std::string("Microsoft.Network/") + type)) {
      // A public address does not show its address while it is written, yet keeps working.
      const std::string id = core::text_at(*resource, "/id");
      const bool is_hidden = core::at(*resource, "/properties/ipAddress").is_null() &&
                             !core::at(*before[id], "/properties/ipAddress").is_null();
      network_[id] = is_hidden ? before[id] : resource;
    }
  }
}

Result<> Hypervisor::sync_networks(std::span<const azure::Machine> machines) {
  std::map<std::string, std::vector<LoopbackRule>> wanted = loopback_rules_by_network();
  for (const azure::Machine& machine : machines) wanted.try_emplace(virtual_network_of(machine));
  std::erase_if(routers_, [&](const auto& each) { return !wanted.contains(each.first); });
  if (wanted.empty()) return {};

  if (!internet_) {
    const auto was_refused = [&](const azure::Machine& machine) { return refused_.contains(machine.uid); };
    if (!machines.empty() && std::ranges::all_of(machines, was_refused)) return fail(network_problem_);
    internet_ = TRY(Internet::start(host_.image, host_.folder / "mirrors", host_.shared_descriptor, host_.cloud_port));
  }
  read_network();
  for (const auto& [id, loopback_rules] : wanted) {
    if (!routers_.contains(id))
      routers_.emplace(id, TRY(Router::start(*internet_, routers_made_++, tokens_in(cloud_, id))));
    Router& router = *routers_.at(id);
    Topology topology = read_topology(id, machines, network_, router.appliance());
    topology.loopback_rules = loopback_rules;
    TRY(router.configure(std::move(topology)));
  }
  return {};
}

void Hypervisor::sync_machines(std::span<const azure::Machine> machines, const Result<>& network) {
  Sandboxes before = sandboxes();
  Sandboxes after;
  for (const azure::Machine& machine : machines) {
    DesiredState wanted{.machine = machine};
    for (const azure::AttachedDisk& disk : machine.disks) {
      wanted.disks.push_back({.lun = disk.lun, .file = file_of(disk, machine), .size_gib = disk.size_gib});
    }
    if (before.contains(machine.uid)) {
      after.insert(before.extract(machine.uid)).position->second->update(std::move(wanted));
    } else if (!network) {
      if (refused_.insert(machine.uid).second) cloud_.booted(machine.uid, network);
    } else if (!stopping_.contains(machine.uid)) {
      const auto report = [this, uid = machine.uid](Result<> outcome) { cloud_.booted(uid, std::move(outcome)); };
      after[machine.uid] =
          std::make_shared<Sandbox>(host_, routers_.at(virtual_network_of(machine)), std::move(wanted), report);
    }
  }
  for (const auto& [uid, sandbox] : before) sandbox->request_stop();
  stopping_.merge(before);
  const std::scoped_lock lock(mutex_);
  sandboxes_ = std::move(after);
}

void Hypervisor::sync_jobs() {
  const Sandboxes all = sandboxes();
  const std::vector<azure::GuestJob> jobs = all.empty() ? std::vector<azure::GuestJob>() : cloud_.guest_jobs();
  std::erase_if(jobs_,
                [&](const auto& each) { return !std::ranges::contains(jobs, each.first, &azure::GuestJob::uid); });
  for (const azure::GuestJob& job : jobs) {
    if (jobs_.contains(job.uid) || !all.contains(job.machine_uid)) continue;
    jobs_.emplace(job.uid, [this, job, sandbox = all.at(job.machine_uid)](const std::stop_token& stop) {
      azure::GuestOutcome outcome = run_job(*sandbox, job, stop);
      if (!stop.stop_requested()) cloud_.finish(job.uid, std::move(outcome));
    });
  }
}

// A Uniform instance's own disks are no resources, and last as long as it does.
std::filesystem::path Hypervisor::file_of(const azure::AttachedDisk& disk, const azure::Machine& machine) {
  const core::Document resource = cloud_.get(disk.id);
  return host_.folder / "disks" /
         (resource->is_null() ? disk_file_name(std::to_string(disk.lun), machine.uid)
                              : disk_file_name(disk.id, core::text_at(*resource, "/properties/uniqueId")));
}

// Removes the data of the machines and disks that are gone.
void Hypervisor::sweep() {
  std::error_code ignored;
  if (!std::filesystem::exists(host_.folder, ignored)) return;
  const Sandboxes all = sandboxes();
  for (const MachineFolder& folder : machine_folders(host_.folder)) {
    const std::string uid = folder.path.filename();
    if (all.contains(uid) || stopping_.contains(uid)) continue;
    const Json record = folder.read_record();
    if (core::text_at(*cloud_.get(core::text_at(record, "/id")), "/properties/vmId") == uid) continue;
    std::filesystem::remove_all(folder.path, ignored);
  }

  std::set<std::string> kept;
  for (const core::Document& disk : cloud_.resources("Microsoft.Compute/disks")) {
    kept.insert(disk_file_name(core::text_at(*disk, "/id"), core::text_at(*disk, "/properties/uniqueId")));
  }
  for (const azure::Machine& machine : cloud_.machines()) {
    for (const azure::AttachedDisk& disk : machine.disks) kept.insert(file_of(disk, machine).filename());
  }
  for (const auto& file : std::filesystem::directory_iterator(host_.folder / "disks", ignored)) {
    if (!kept.contains(file.path().filename())) std::filesystem::remove(file, ignored);
  }
}

}  // namespace azkctl::local::sandbox
