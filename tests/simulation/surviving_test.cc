// After any kill or fault, and after any earlier edits, the cluster ends as an undisturbed run would leave it.

#include <random>

#include <fmt/format.h>

#include "planes/machines/groups.h"
#include "tests/simulation/hub.h"
#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

// The clock gets past this time only in journeys that call `slip`, and those restore to it.
const core::Time before_the_slip = core::SimulatedClock().now() + std::chrono::days(2);

void slip(World& world) {
  ASSERT_TRUE(world.clock.sleep_for(std::chrono::days(3), {}));
  world.kubernetes.objects["/api/v1/namespaces/default/configmaps/slip"] = {{"data", {{"version", "bad"}}}};
}

// One operation on a cluster. An empty `before` means that it is created, and an empty `after` that it is destroyed.
struct Journey {
  std::string name;
  std::string before;
  std::string after;
  std::size_t spared = 0;              // `destroy` gets the file without so many leading characters.
  std::function<void(World&)> mishap;  // Happens to the cluster before the run.
  bool restores = false;

  void prepare(World& world) const {
    if ((before + after).contains(hub_group)) lay_hub(world);
    if (!before.empty()) start_serving(world, before);
    if (mishap) mishap(world);
  }
  Attempt run(World& world) const {
    if (restores)
      return world.restore(after, world.clock.now() > before_the_slip ? std::optional(before_the_slip) : std::nullopt);
    return after.empty() ? world.destroy(before.substr(spared)) : world.apply(after);
  }
};

void PrintTo(const Journey& journey, std::ostream* out) { *out << journey.name; }

std::vector<Journey> journeys() {
  const std::string network = "network: {vnet: {}}, ";
  const auto aks = [&](const char* size, const char* version) {
    return aks_file(fmt::format("vmSize: Standard_{}, autoscale: {{min: 2, max: 4}}", size),
                    fmt::format("{}kubernetesVersion: '{}'", network, version));
  };
  const auto own = [](const char* keys, const char* version = "1.33", const char* plane = "count: 1") {
    return kubeadm_file(fmt::format("count: 2, vmSize: Standard_{}", keys),
                        fmt::format("kubernetesVersion: '{}'", version), plane);
  };
  const auto tenant = [](const char* keys, const char* version = "1.33") {
    return tenant_file(fmt::format("count: 2, vmSize: Standard_{}", keys),
                       fmt::format("kubernetesVersion: '{}'", version));
  };
  const auto with_addons = [](const char* web, const char* cache) {
    constexpr auto chart = "chart: app, repository: 'https://charts.example'";
    return aks_file("vmSize: Standard_D4ds_v5, count: 1",
                    fmt::format("addons: [{{name: web, {0}, {1}}}, {{name: cache, {0}, {2}}}]", chart, web, cache));
  };
  const std::string one = own("D4ds_v5");
  const std::string three = own("D4ds_v5", "1.33", "count: 3");
  return {
      {"AksCreate", "", aks("D4ds_v5", "1.33")},
      {"AksReplace", aks("D4ds_v5", "1.33"), aks("D8ds_v5", "1.33")},
      {"AksShrink", aks_file("vmSize: Standard_D4ds_v5, count: 4"), aks_file("vmSize: Standard_D4ds_v5, count: 1")},
      {"AksUpgrade", aks("D4ds_v5", "1.33"), aks("D4ds_v5", "1.35")},
      {"AksMigrate", aks_file("vmSize: Standard_D4ds_v5", "network: {plugin: Kubenet}"),
       aks_file("vmSize: Standard_D4ds_v5, maxPods: 110",
                "network: {plugin: AzureOverlay, dataplane: Cilium, outbound: {type: NatGateway}}")},
      {"HardenedCreate", "", example("hardened")},
      {"AksDestroy", aks("D4ds_v5", "1.33"), ""},
      {"AddonsInstall", aks_file("vmSize: Standard_D4ds_v5, count: 1"), with_addons("version: 1.0.0", "enabled: true")},
      {"AddonsUpgradeAndUninstall", with_addons("version: 1.0.0", "enabled: true"),
       with_addons("version: 1.1.0, values: {replicas: 2}", "enabled: false")},
      {"BaselineCreate", "", example("baseline")},
      {"BaselineDestroy", example("baseline"), ""},
      {"KubeadmCreate", "", own("D4ds_v5", "1.33", "count: 3")},
      {"KubeadmReplace", own("D4ds_v5"), own("D4ds_v5, zones: [1]")},
      {"KubeadmReplaceVms", own("D4ds_v5, compute: AvailabilitySet"), own("D4ds_v5, osDisk: {sizeGiB: 99}")},
      {"KubeadmRollVms", own("D4ds_v5, compute: AvailabilitySet"), own("D8ds_v5")},
      {"KubeadmRollControlPlane", own("D4ds_v5"), own("D4ds_v5", "1.33", "count: 1, vmSize: Standard_D8s_v5")},
      {"KubeadmUpgrade", own("D4ds_v5", "1.33", "count: 3"), own("D4ds_v5", "1.35", "count: 3")},
      {"KubeadmReconfigure", three,
       own("D4ds_v5", "1.33", "count: 3, certSANs: [a.example], extraArgs: {scheduler: [--v=2]}")},
      {"KubeadmEncrypt", three, three, 0, make_as_released},
      {"RestoreTheOnlyMachine", one, one, 0, [](World& world) { lose_control_planes(world, {0}); }, true},
      {"RestoreTheMajority", three, three, 0, [](World& world) { lose_control_planes(world, {0, 2}); }, true},
      {"RestoreAnEarlierTime", three, three, 0, slip, true},
      {"KubeadmDestroy", own("D4ds_v5"), ""},
      {"TenantCreate", "", tenant("D4ds_v5")},
      {"TenantReplace", tenant("D4ds_v5"), tenant("D4ds_v5, zones: [1]")},
      {"TenantUpgrade", tenant("D4ds_v5"), tenant("D4ds_v5", "1.35")},
      {"TenantRestoreItsControlPlane", tenant("D4ds_v5"), tenant("D4ds_v5"), 0,
       [](World& world) { world.management->lose("/tenantcontrolplanes/"); }, true},
      {"TenantRestoreItsNamespace", tenant("D4ds_v5"), tenant("D4ds_v5"), 0,
       [](World& world) {
         world.management->lose("/namespaces/shop");
         ++world.management->datastore;
       },
       true},
      {"TenantRestoreAnEarlierTime", tenant("D4ds_v5"), tenant("D4ds_v5"), 0, slip, true},
      {"TenantDestroy", tenant("D4ds_v5"), "", hub_file().size()},
      {"TenantDestroyWithItsHost", tenant("D4ds_v5"), ""}};
}

class Surviving : public testing::TestWithParam<Journey> {
 protected:
  // Someone else's, in the cluster's own group.
  static constexpr auto theirs = "/resourceGroups/shop/providers/Microsoft.Network/publicIPAddresses/theirs";

  static std::unique_ptr<World> prepared_world(unsigned seed = 0) {
    auto world = std::make_unique<World>(Reach::Kubernetes, seed);
    world->has_helm = true;
    world->put(shop_group, "{location: eastus2}");
    world->put(theirs, "{location: eastus2, sku: {name: Standard}, properties: {publicIPAllocationMethod: Static}}");
    GetParam().prepare(*world);
    return world;
  }

  void SetUp() override {
    const std::unique_ptr<World> world = prepared_world();
    ASSERT_EQ(GetParam().run(*world).error(), "");
    changes = world->changes_sent;
    ASSERT_GT(changes, 0) << "there is no write to kill the run after";
    undisturbed = comparable_state(*world);
  }

  void expect_as_undisturbed(World& world, const Json& theirs_before) const {
    EXPECT_EQ(Json::diff(undisturbed, comparable_state(world)), Json::array());
    EXPECT_EQ(world.get(theirs), theirs_before);
    EXPECT_EQ(world.get(shop_group, "/tags").size(), 0);
    // A restore that finds nothing to do gets no certificate, without which no plan can see into the cluster.
    if (GetParam().restores && world.loses_home) world.apply(GetParam().after);
    if (!GetParam().after.empty()) expect_at_rest(world, GetParam().after);
  }

  int changes = 0;
  Json undisturbed;
};

TEST_P(Surviving, AKillAfterEachWriteAndARerun) {
  // A rerun that still has its cached credentials can read a kubeadm cluster while it plans, so both cases are tried.
  auto kills = std::views::cartesian_product(std::views::iota(1, changes + 1), std::array{true, false}) |
               std::ranges::to<std::vector<std::tuple<int, bool>>>();
  std::ranges::shuffle(kills, std::mt19937(changes));
  for (const auto& [point, loses_home] : kills | std::views::take(rounds(3, 2 * changes))) {
    SCOPED_TRACE(fmt::format("killed after write {} of {}, losing its home: {}", point, changes, loses_home));
    const std::unique_ptr<World> world = prepared_world();
    const Json before = world->get(theirs);
    world->kill_after = point;
    world->loses_home = loses_home;
    GetParam().run(*world);
    EXPECT_EQ(GetParam().run(*world).error(), "");
    expect_as_undisturbed(*world, before);
    if (HasFailure()) break;
  }
}

// A fifth of the requests to Kubernetes go wrong: unsent, unanswered though carried out, or refused by a gateway.
Wire flaky_kubernetes(unsigned seed) {
  return [random = std::mt19937(seed)](const http::Request& /*request*/,
                                       const auto& deliver) mutable -> Result<http::Response> {
    switch (random() % 15) {
      case 0: std::ignore = deliver(); [[fallthrough]];
      case 1: return fail("connection reset", {}, core::codes::unreachable);
      case 2: return http::Response{.status = 503, .body = "<html>No healthy backend</html>"};
      default: return deliver();
    }
  };
}

void make_flaky(World& world, unsigned seed) {
  world.cloud.add_fault(*local::azure::parse_fault(fmt::format("flaky:rate=20,seed={}", seed)));
  world.kubernetes_wire = flaky_kubernetes(seed);
}

// The soak run has 84 seeds for each journey.
TEST_P(Surviving, AFifthOfAllRequestsFailing) {
  const int seeds = rounds(GetParam().name.starts_with("Tenant") ? 1 : 5, 84);
  for (int seed = 1; seed <= seeds && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const std::unique_ptr<World> world = prepared_world(seed);
    const Json before = world->get(theirs);
    make_flaky(*world, seed);
    EXPECT_EQ(GetParam().run(*world).error(), "");
    ASSERT_TRUE(world->clock.sleep_for(std::chrono::minutes(1), {}));  // No read is stale for longer.
    expect_as_undisturbed(*world, before);
  }
}

// Compares the time, URL and body of each request, in a run with faults that is killed halfway and in its rerun.
TEST_P(Surviving, ASeedNamesOneRun) {
  const auto log_of = [&](unsigned seed) {
    const std::unique_ptr<World> world = prepared_world(seed);
    make_flaky(*world, seed);
    Lines log;
    for (Wire* wire : {&world->wire, &world->kubernetes_wire}) {
      *wire = [&, inner = *wire](const http::Request& request, const auto& deliver) {
        log.push_back(fmt::format("{} {} {} {}", world->clock.now().time_since_epoch().count(), request.method,
                                  request.url, request.body));
        return inner ? inner(request, deliver) : deliver();
      };
    }
    world->kill_after = (changes + 1) / 2;
    GetParam().run(*world);
    EXPECT_EQ(GetParam().run(*world).error(), "");
    return log;
  };
  Lines earlier;
  for (int seed = 1; seed <= rounds(GetParam().name.ends_with("Create") ? 2 : 1, 5); ++seed) {
    const Lines first = log_of(seed);
    const Lines second = log_of(seed);
    const auto [one, other] = std::ranges::mismatch(first, second);
    ASSERT_TRUE(first == second) << "seed " << seed << ":\n"
                                 << (one == first.end() ? "" : *one) << "\n"
                                 << (other == second.end() ? "" : *other);
    EXPECT_TRUE(first != std::exchange(earlier, first));
  }
}

INSTANTIATE_TEST_SUITE_P(Journeys, Surviving, testing::ValuesIn(journeys()), testing::PrintToStringParamName());

// AKS has no ETags, so a run must know its own write when it finds the resource changed.
class SurvivingOnAks : public Surviving {};

TEST_P(SurvivingOnAks, ALostReplyToEachWrite) {
  bool was_lost = true;
  for (int point = 1; std::exchange(was_lost, false) && !HasFailure(); ++point) {
    SCOPED_TRACE(fmt::format("write {}", point));
    const std::unique_ptr<World> world = prepared_world(point);
    const Json before = world->get(theirs);
    int writes = 0;
    world->wire = [&](const http::Request& request, const auto& deliver) -> Result<http::Response> {
      Result<http::Response> response = deliver();
      if (request.method == "GET" || !request.url.contains("/managedClusters/") || ++writes != point) return response;
      was_lost = true;
      return fail("the connection is reset", {}, core::codes::unreachable);
    };
    EXPECT_EQ(GetParam().run(*world).error(), "");
    EXPECT_TRUE(was_lost || point > 1) << "no reply was lost";
    expect_as_undisturbed(*world, before);
  }
}

auto journeys_on_aks() {
  auto chosen = journeys();
  std::erase_if(chosen, [](const auto& each) { return !each.name.starts_with("Aks"); });
  return chosen;
}

INSTANTIATE_TEST_SUITE_P(Journeys, SurvivingOnAks, testing::ValuesIn(journeys_on_aks()),
                         testing::PrintToStringParamName());

TEST_F(DayTwo, ALostReplyToTheFirstWriteOfTheInventoryIsAbsorbed) {
  int posts = 0;
  kubernetes_wire = [&](const http::Request& request, const auto& deliver) -> Result<http::Response> {
    Result<http::Response> response = deliver();
    if (request.method != "POST" || !request.url.contains("/configmaps") || ++posts > 1) return response;
    return fail("connection reset", {}, core::codes::unreachable);
  };
  change_to(aks_file("vmSize: Standard_D4ds_v5", "workloadIdentities: [{name: web, namespace: shop}]"));
  EXPECT_EQ(posts, 2);
}

TEST_F(DayTwo, AMachineFailsAScriptThatItDoesNotKnow) {
  const std::string file = kubeadm_file("count: 1, vmSize: Standard_D4ds_v5");
  change_to(file);
  amend_job = [](Job& job) {
    const ResourceId set = std::ranges::find(job.steps, "scale set shop-control-plane", [](const engine::Step& step) {
                             return step.resource.label;
                           })->id;
    job.steps.add({.action = engine::Action::Update, .resource = {.id = ResourceId("/new")}}, {},
                  [machine = planes::machines_in(job.state, set).at(0)](const Work& work) {
                    bootstrap::Script script = bootstrap::trim_members(std::array{machine.host}, "");
                    script.text += "true\n";
                    return planes::run_script(work.session, machine, script).transform([](const std::string&) {});
                  });
  };
  EXPECT_TRUE(apply(file).says("the simulated machine does not know this script"));
}

TEST_F(DayTwo, AStaleListAfterALostDeletionIsReadAgain) {
  change_to(kubeadm_file("count: 3, vmSize: Standard_D4ds_v5"));
  std::map<std::string, http::Response> seen;
  int deletions = 0;
  core::Time stale_until;
  wire = [&](const http::Request& request, const auto& deliver) -> Result<http::Response> {
    if (request.method == "GET" && clock.now() < stale_until && seen.contains(request.url)) return seen[request.url];
    Result<http::Response> response = deliver();
    if (response && request.method == "GET" && deletions == 0 && !request.url.contains("/operations/"))
      seen[request.url] = *response;
    if (!request.url.contains("/delete?")) return response;
    if (++deletions > 1) {
      if (response && response->status == 400 && stale_until == core::Time())
        stale_until = clock.now() + std::chrono::seconds(5);
      return response;
    }
    return http::Response{.status = 503, .headers = {{"Retry-After", "600"}}};
  };
  change_to(kubeadm_file("count: 2, vmSize: Standard_D4ds_v5"));
  EXPECT_NE(stale_until, core::Time());
}

// Every file writes the keys that keep their live value when omitted, so that a fresh cluster gets the same values.
std::string random_edit(std::mt19937& random, bool on_aks, int& minor) {
  const auto one_of = [&](std::initializer_list<const char*> choices) {
    return std::string(*(choices.begin() + random() % choices.size())) + ", ";
  };
  if (random() % 4 == 0) minor = std::min(minor + 1 + static_cast<int>(random() % 2), 35);
  std::string work =
      one_of({"vmSize: Standard_D4ds_v5", "vmSize: Standard_D8ds_v5"}) +
      one_of({"count: 1", "count: 3", "autoscale: {min: 2, max: 2}"}) +
      one_of({"maxPods: 40", "maxPods: 40", "maxPods: 60"}) + one_of({"zones: [1]", "zones: [1]", "zones: [1, 2]"}) +
      "osDisk: {type: Managed, sizeGiB: 64}, " +
      one_of({"labels: {a: b}", "labels: {a: c, d: e}", "taints: ['k=v:PreferNoSchedule']", "maxSurge: 2"});
  const std::string spec = one_of({"tags: {x: '1'}", "tags: {y: '2', x: '3'}", "waive: []"}) +
                           fmt::format("kubernetesVersion: '1.{}'", minor);
  if (on_aks) return aks_file(work, spec);
  work += one_of({"compute: Flex", "compute: Flex", "compute: Uniform"});
  return kubeadm_file(
      work, spec,
      one_of({"count: 1", "count: 1", "count: 3"}) + one_of({"vmSize: Standard_D4s_v5", "vmSize: Standard_D8s_v5"}));
}

TEST(Edits, ThatRollReplaceAndUpgradeEndAsAFreshCreateWould) {
  for (int seed = 0; seed < rounds(2, 40) && !HasFailure(); ++seed) {
    std::mt19937 random(seed);
    int minor = 31;
    World world(Reach::Kubernetes, seed);
    start_serving(world, random_edit(random, seed % 2 == 0, minor));
    for (int edit = 0; edit < 5 && !HasFailure(); ++edit) {
      const std::string file = random_edit(random, seed % 2 == 0, minor);
      SCOPED_TRACE(fmt::format("seed {}, edit {}: {}", seed, edit, file));
      EXPECT_EQ(world.apply(file).error(), "");
      expect_at_rest(world, file);
      World fresh(Reach::Kubernetes);
      ASSERT_EQ(fresh.apply(file).error(), "");
      EXPECT_EQ(Json::diff(comparable_state(fresh), comparable_state(world)), Json::array());
    }
  }
}

}  // namespace
}  // namespace azkctl::simulation
