// The gate's promise as a property: whatever the slip and the flags, short of --delete-data, nothing that holds data
// or is someone else's is ever gone, no guard is loosened, and only `destroy` removes a cluster.

#include <random>

#include <fmt/format.h>

#include "local/azure/subscriptions.h"
#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

constexpr auto guarded_range = "203.0.113.0/24";

// A cluster.yaml as lists of lines, so that a slip can drop any of them.
struct Draft {
  std::string name = "shop";
  std::string region = "eastus2";
  std::string kind;  // The key of controlPlane; empty for AKS.
  Lines plane;
  Lines spec;
  Lines entries;
  Lines pools;

  std::string text() const {
    return fmt::format(
        "{}{{metadata: {{name: {}}}, spec: {{location: {}, controlPlane: {{{}{}}}, nodePools: [{}], resources: [{}], "
        "{}}}}}",
        kind.starts_with("hosted") ? hub_file() + "---\n" : "", name, region, kind, core::join(plane, ", "),
        core::join(pools, ", "), core::join(entries, ", "), core::join(spec, ", "));
  }
};

const Lines plane_kinds{"", "kubeadm: {count: 3}, ", "hosted: {managementCluster: hub}, "};

// One seed: a cluster with things worth keeping, and a few careless commands.
class Careless {
 public:
  explicit Careless(int seed) : random_(seed) { good_.kind = plane_kinds[seed % plane_kinds.size()]; }

  // Returns what was lost. `tally` counts how the commands ended.
  Lines play(std::map<std::string, int>& tally) {
    describe();
    start_serving(world, good_.text());
    world.hosts_tenants = false;
    add_valuables();
    for (int command = 0; command < 3 && cluster_exists(); ++command) {
      const Draft draft = slipped();
      const std::string ending = run_a_command(draft);
      ++tally[ending];
      const bool may_be_gone = ending == "destroy: done" && !is_protected_ && draft.region == good_.region &&
                               draft.kind.substr(0, 6) == good_.kind.substr(0, 6);
      if (Lines lost = losses(may_be_gone); !lost.empty()) {
        lost.push_back(fmt::format("after {} with {}", ending, draft.text()));
        return lost;
      }
    }
    return {};
  }

  World world{Reach::Kubernetes};

 private:
  bool chance(int in) { return random_() % in == 0; }
  bool exists(const std::string& id) { return !world.get(id).is_null(); }
  bool cluster_exists() { return exists(main_resource()); }

  std::string main_resource() const {
    if (good_.kind.empty()) return shop_cluster;
    return shop_group + "/providers/Microsoft.Compute/virtualMachineScaleSets/shop-" +
           (good_.kind.starts_with("hosted") ? "first" : "control-plane");
  }

  void write_manifests(bool with_claim, bool with_namespace) const {
    folder_.write("claim.yaml",
                  with_claim ? "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: ours}}" : "");
    folder_.write("space.yaml", with_namespace ? "{apiVersion: v1, kind: Namespace, metadata: {name: db}}" : "");
  }

  void describe() {
    world.lay_existing_network();
    write_manifests(true, true);
    good_.pools = {"{name: first, vmSize: Standard_D4ds_v5, count: 1}",
                   "{name: work, vmSize: Standard_D4ds_v5, count: 2}"};
    good_.spec = {fmt::format("manifests: [{}]", folder_.path().string())};
    is_protected_ = chance(3);
    if (is_protected_) good_.spec.emplace_back("deletionProtection: true");
    if (chance(2)) good_.plane = {fmt::format("authorizedRanges: [{}]", guarded_range)};
    for (const char* type : {"Storage/storageAccounts", "Sql/servers", "Network/dnsZones", "Network/routeTables"})
      good_.entries.push_back(fmt::format("{{name: ours, type: Microsoft.{}, apiVersion: 2024-03-01}}", type));
    good_.entries.push_back(
        fmt::format("{{name: shop, type: Microsoft.Network/routeTables/routes, apiVersion: 2024-03-01, parent: {}, "
                    "body: {{properties: {{addressPrefix: 10.9.0.0/24, nextHopType: None}}}}}}",
                    core::text_at(world.get(corp_route_table), "/id")));
  }

  void keep(const std::string& id, const std::string& body = "{location: eastus2}") {
    world.put(id, body);
    in_azure_.push_back(id);
  }

  void add_valuables() {
    const std::string in_group = shop_group + "/providers/Microsoft.";
    in_azure_ = {in_group + "Storage/storageAccounts/ours", in_group + "Sql/servers/ours"};
    if (chance(2)) keep(in_group + "Sql/servers/ours/databases/payroll");
    if (chance(2)) keep(in_group + "Network/dnsZones/ours/A/billing", "{}");
    if (chance(2)) keep(in_group + "KeyVault/vaults/theirs");
    if (chance(2)) {
      world.remove(corp_route_table + "/routes/shop");
      keep(corp_route_table + "/routes/shop", "{properties: {addressPrefix: 10.8.0.0/24, nextHopType: None}}");
    }
    if (good_.kind.empty() && chance(4)) keep(shop_node_group + "/providers/Microsoft.Compute/images/golden");
    if (good_.kind.empty() && chance(4))
      keep(shop_pool("theirs"), "{properties: {count: 1, vmSize: Standard_D4ds_v5, mode: User}}");

    claims_ = {"/api/v1/namespaces/default/persistentvolumeclaims/ours"};
    if (chance(2)) {
      claims_.emplace_back("/api/v1/namespaces/db/persistentvolumeclaims/theirs");
      world.kubernetes.objects[claims_.back()] = json_of(
          "{metadata: {name: theirs, namespace: db, ownerReferences: [{apiVersion: a.io/v1, kind: Team, name: x}]}}");
    }
    for (const Json& node : chance(3) ? world.kubernetes.list("/api/v1/nodes") : Json()) {
      if (const std::string name = core::text_at(node, "/metadata/name"); name.contains("work")) volume_node_ = name;
    }
    if (!volume_node_.empty()) add_local_volume(world, volume_node_);
  }

  Draft slipped() {
    Draft draft = good_;
    const auto drop_one = [&](Lines& lines) {
      if (!lines.empty()) lines.erase(lines.begin() + static_cast<std::ptrdiff_t>(random_() % lines.size()));
    };
    const std::vector<std::function<void()>> slips{
        [&] { drop_one(draft.spec); }, [&] { drop_one(draft.entries); }, [&] { draft.plane.clear(); },
        [&] { draft.pools.resize(1); },
        [&] {
          draft.pools.back() =
              draft.pools.size() > 1 ? "{name: work, vmSize: Standard_D4ds_v5, count: 1}" : draft.pools[0];
        },
        // The next three forget an overlay, a manifest file and a variable.
        [&] { draft = {.kind = chance(2) ? draft.kind : "", .pools = {draft.pools[0]}}; },
        [&] { write_manifests(chance(2), false); },
        [&] {
          draft.entries = {"{name: '${ACCOUNT}', type: Microsoft.Storage/storageAccounts, apiVersion: 2024-03-01}"};
        },
        [&] { draft.kind = plane_kinds[random_() % plane_kinds.size()]; },
        [&] { draft.kind = draft.kind.starts_with("kubeadm") ? "kubeadm: {count: 1}, " : draft.kind; },
        [&] { draft.region = "westus2"; },
        [&] { draft.spec.push_back(fmt::format("subscription: {}", local::azure::hub_subscription_id)); },
        [&] {
          draft.name = "shop2";
          draft.spec.emplace_back("resourceGroup: shop");
        }};
    write_manifests(true, true);
    for (auto count = 1 + (random_() % 2); count > 0; --count) slips[random_() % slips.size()]();
    return draft;
  }

  // Without --yes and a terminal, a command only plans. The simulated Kubernetes has no room for a second cluster.
  std::string run_a_command(const Draft& draft) {
    const std::string file = draft.text();
    const bool prune = !chance(3);
    world.options.infra_only = world.skips_lease = chance(2) || draft.name != good_.name;
    const std::string command =
        std::array{"apply", "apply", "apply", "roll", "destroy", "destroy", "stop", "plan"}.at(random_() % 8);
    world.options.roll = command == "roll" && draft.pools.size() > 1 ? Lines{"work"} : Lines();
    const bool only_plans =
        command == "plan" || (draft.name != good_.name && command != "destroy" && draft.kind.empty());
    const Attempt attempt = only_plans             ? world.plan(file, prune)
                            : command == "destroy" ? world.destroy(file)
                            : command == "stop"    ? world.stop_cluster(file)
                                                   : world.apply(file, prune);
    if (command == "stop" && !only_plans && attempt.errors.empty()) world.start_cluster(file);
    return fmt::format("{}: {}", only_plans ? "plan" : command, attempt.errors.empty() ? "done" : "refused");
  }

  Lines losses(bool may_be_gone) {
    Lines lost;
    std::ranges::copy_if(in_azure_, std::back_inserter(lost), [&](const std::string& id) { return !exists(id); });
    world.kubernetes.follow_cloud();
    if (!volume_node_.empty() && (!cluster_exists() || world.kubernetes.emptied.contains(volume_node_)))
      lost.emplace_back("the local volume");
    if (!cluster_exists() && !may_be_gone) lost.emplace_back("the cluster");
    if (!cluster_exists()) return lost;

    for (const std::string& claim : claims_) {
      if (!world.kubernetes.objects.contains(claim)) lost.push_back(claim);
    }
    const auto is_gone = [&](const auto& member) {
      return !exists(shop_group + "/providers/Microsoft.Compute/virtualMachines/" + member.first);
    };
    if (std::ranges::any_of(world.guests.etcd, is_gone)) lost.emplace_back("a member of etcd");
    const std::string all = everything_in(world);
    if (is_protected_ && !all.contains(R"("azkctl-protected")")) lost.emplace_back("the protection");
    if (!good_.plane.empty() && !all.contains(guarded_range)) lost.emplace_back("the authorized ranges");
    return lost;
  }

  std::mt19937 random_;
  support::ScratchFolder folder_;
  Draft good_;
  bool is_protected_ = false;
  Lines in_azure_;
  Lines claims_;
  std::string volume_node_;
};

TEST(Slips, LoseNothing) {
  std::map<std::string, int> tally;
  for (int seed = 0; seed < rounds(200, 5000) && !HasFailure(); ++seed)
    EXPECT_EQ(Careless(seed).play(tally), Lines()) << "seed " << seed;

  // Refusing everything would lose nothing either.
  for (const char* command : {"apply", "roll", "destroy", "stop"}) {
    EXPECT_GT(tally[fmt::format("{}: done", command)], 0) << command;
    EXPECT_GT(tally[fmt::format("{}: refused", command)], 0) << command;
  }
  for (const auto& [ending, count] : tally) RecordProperty(ending, count);
}

TEST(Slips, LoseSomethingOnceTheRuleForDataIsTakenOut) {
  std::map<std::string, int> tally;
  const auto loses = [&](int seed) {
    Careless careless(seed);
    careless.world.amend_job = [](Job& job) { job.consent.deletes_data = true; };
    return !careless.play(tally).empty();
  };
  EXPECT_TRUE(std::ranges::any_of(std::views::iota(0, 200), loses));
}

}  // namespace
}  // namespace azkctl::simulation
