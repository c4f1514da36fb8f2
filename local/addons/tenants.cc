#include "local/addons/tenants.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "local/addons/backup_pods.h"
#include "local/addons/hosted_plane.h"
#include "local/addons/tenant_operator.h"
#include "local/azure/aks/node_group.h"
#include "local/kubernetes/load_balancers.h"
#include "local/kubernetes/objects.h"
#include "local/sandbox/topology.h"

namespace azkctl::local::addons {
namespace {

constexpr core::Duration between_busy_rounds = std::chrono::milliseconds(300);
constexpr core::Duration between_idle_rounds = std::chrono::seconds(1);

bool selects(const Json& selector, const Json& pod) {
  return !selector.empty() && std::ranges::all_of(selector.items(), [&](const auto& label) {
    return core::at(pod, core::child_pointer("/metadata/labels", label.key())) == label.value();
  });
}

// Those of a Service's ports that lead to this pod's API server.
std::vector<sandbox::LoopbackRule> loopback_rules_of(const Json& service, const Json& pod, sandbox::LoopbackRule rule) {
  const auto address = core::parse_ipv4(core::text_at(service, "/status/loadBalancer/ingress/0/ip"));
  if (!address || !kubernetes::wants_balancer(service) || !selects(core::at(service, "/spec/selector"), pod) ||
      core::at(service, "/metadata/namespace") != core::at(pod, "/metadata/namespace"))
    return {};
  rule.frontend = *address;
  rule.is_public = !kubernetes::is_internal(service);
  for (const Json& text : core::list_at(service, "/spec/loadBalancerSourceRanges")) {
    if (const auto range = core::parse_cidr(core::text_at(text, ""))) rule.sources.push_back(*range);
  }
  if (rule.sources.empty()) rule.sources.emplace_back();
  const Json plan = core::parse_json(core::text_at(pod, plan_pointer)).value_or(nullptr);
  std::vector<sandbox::LoopbackRule> loopback_rules;
  for (const Json& port : core::list_at(service, "/spec/ports")) {
    rule.port = static_cast<int>(core::integer_at(port, "/port"));
    if (core::at(port, "/targetPort") == core::at(plan, "/port")) loopback_rules.push_back(rule);
  }
  return loopback_rules;
}

class Tenants {
 public:
  Tenants(Management management, const kubernetes::Running& cluster, kube::Client api)
      : management_(std::move(management)), api_(std::move(api)), backups_(cluster, api_, management_.folder) {}
  ~Tenants() { publish({}); }

  // Returns whether all are Ready.
  Result<bool> step() {
    const Json deployments = TRY(api_.list(fmt::format("/apis/apps/v1/deployments?labelSelector={}", role_label)));
    TRY(run_planes(deployments));
    bool is_idle = deployments.empty() || TRY(backups_.step());
    for (const Json& deployment : deployments) {
      const Json& notes = core::at(deployment, "/spec/template/metadata/annotations");
      const std::string group = core::text_at(notes, "/local.azkctl.io~1group");
      if (group.empty() || core::integer_at(deployment, "/status/availableReplicas") == 0) continue;
      const auto minor = core::parse_integer(core::text_at(notes, "/local.azkctl.io~1newest-minor"));
      is_idle &=
          TRY(operate({api_, management_.clock, management_.folder, group, static_cast<int>(minor.value_or(0))}));
    }
    return is_idle;
  }

 private:
  // No webhook server runs here. Once the real one would answer, its failurePolicy becomes Ignore.
  Result<> answer_webhooks(const TenantOperator& acting) const {
    const std::string path = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";
    for (const Json& each : TRY(api_.list(fmt::format("{}?labelSelector={}", path, role_label)))) {
      if (core::at(each, "/webhooks/0/failurePolicy") != "Fail" ||
          core::at(each, "/webhooks/0/rules/0/apiGroups/0") != acting.group ||
          (each["metadata"]["labels"][role_label] != "webhook" &&
           TRY(api_.list(acting.root() + "/datastores")).empty()))
        continue;
      Json webhooks = each["webhooks"];
      webhooks[0]["failurePolicy"] = "Ignore";
      TRY(api_.merge_patch(path + "/" + core::text_at(each, "/metadata/name"), {{"webhooks", webhooks}}));
    }
    return {};
  }

  Result<bool> operate(const TenantOperator& acting) {
    TRY(answer_webhooks(acting));
    const Json tenants = TRY(api_.list(acting.root() + "/tenantcontrolplanes"));
    bool is_idle = true;
    for (const Json& tenant : tenants) {
      if (kubernetes::is_being_deleted(tenant)) planes_.erase(core::text_at(tenant, "/metadata/uid"));
      const Result<bool> ready = kubernetes::is_being_deleted(tenant)
                                     ? acting.finalize(tenant).transform([] { return false; })
                                     : acting.reconcile(tenant);
      if (!ready && ready.error().code != "Conflict")
        kubernetes::warn(api_, management_.clock, tenant, "FailedToReconcile", ready.error().message);
      is_idle &= ready.value_or(false);
    }
    return is_idle;
  }

  // A control plane runs for as long as its pods do, with or without its operator.
  Result<> run_planes(const Json& deployments) {
    std::map<std::string, std::string> newest;  // Plans, by the tenant's uid.
    for (const Json& deployment : deployments) {
      const std::string plan = core::text_at(core::at(deployment, "/spec/template"), plan_pointer);
      if (plan.empty()) continue;
      newest[core::text_at(deployment, "/metadata/ownerReferences/0/uid")] =
          core::at(deployment, "/spec/replicas") == 0 ? HostedPlane::asleep : plan;
    }
    std::erase_if(planes_, [&](const auto& plane) { return !newest.contains(plane.first); });
    std::set<sandbox::LoopbackRule> loopback_rules;
    const Json pods =
        newest.empty() ? Json() : TRY(api_.list(fmt::format("/api/v1/pods?labelSelector={}", role_label)));
    const Json services = newest.empty() ? Json() : TRY(api_.list("/api/v1/services"));
    for (const auto& [uid, plan] : newest) {
      // The uid becomes a folder's name.
      if (uid.empty() || uid.find_first_not_of("0123456789abcdef-") != std::string::npos) continue;
      loopback_rules.insert_range(run_plane(uid, plan, pods, services));
    }
    publish({loopback_rules.begin(), loopback_rules.end()});
    return {};
  }

  std::vector<sandbox::LoopbackRule> run_plane(const std::string& uid, const std::string& newest, const Json& pods,
                                               const Json& services) {
    HostedPlane& plane = planes_.try_emplace(uid, management_, uid).first->second;
    std::vector<std::string> plans;
    std::vector<sandbox::LoopbackRule> loopback_rules;
    for (const Json& pod : pods) {
      const std::string plan = core::text_at(pod, plan_pointer);
      if (!plan.contains(uid) || core::text_at(pod, "/status/phase") != "Running" || kubernetes::is_being_deleted(pod))
        continue;
      plans.insert(plan == newest ? plans.begin() : plans.end(), plan);
      const std::optional<Result<>> outcome = plane.outcome(plan);
      if (outcome && kubernetes::start_gate_of(pod) != (*outcome ? "True" : "False"))
        std::ignore = kubernetes::set_start_gate(api_, management_.clock, pod, *outcome);
      if (!kubernetes::is_ready(pod) || plane.port() == 0) continue;
      const sandbox::LoopbackRule base{.network = sandbox::virtual_network_of({.subnet = management_.subnet}),
                                       .loopback_port = plane.port()};
      for (const Json& service : services) loopback_rules.append_range(loopback_rules_of(service, pod, base));
    }
    if (newest == HostedPlane::asleep) plans = {newest};
    plane.offer(std::move(plans));
    return loopback_rules;
  }

  void publish(std::vector<sandbox::LoopbackRule> loopback_rules) const {
    if (management_.guests != nullptr)
      management_.guests->set_loopback_rules(management_.folder, std::move(loopback_rules));
  }

  Management management_;
  kube::Client api_;
  BackupPods backups_;
  std::map<std::string, HostedPlane> planes_;  // By the tenant's uid.
};

}  // namespace

void serve_tenants(const kubernetes::Running& cluster, sandbox::Guests* guests, const std::stop_token& stop) {
  const Json& first_pool = core::at(*cluster.resource, "/properties/agentPoolProfiles/0");
  Tenants tenants({cluster.cloud, guests, cluster.clock, cluster.programs, cluster.folder / "tenants",
                   azure::subnet_id_of(*cluster.resource, first_pool)},
                  cluster, kube::connect(cluster.access, stop));
  while (cluster.clock.sleep_for(tenants.step().value_or(true) ? between_idle_rounds : between_busy_rounds, stop)) {
  }
}

}  // namespace azkctl::local::addons
