// APIs that an upgrade removes or that are gone already, and kinds that cannot come.

#include <fmt/format.h>

#include "tests/simulation/whole_world.h"

namespace azkctl::simulation {
namespace {

class Apis : public DayTwo {
 protected:
  std::string with(const Lines& objects) {
    folder_.write("all.yaml", core::join(objects, "\n---\n"));
    return fmt::format("manifests: [{}]", folder_.path().string());
  }

  void serve(const std::string& api_version, const std::string& kind) {
    kubernetes.objects["/apis/" + api_version]["resources"].push_back(
        {{"name", core::lower(kind) + "s"}, {"kind", kind}});
  }

  static void add_revision(World& world, int number, const char* status, const std::string& manifest) {
    const std::string name = fmt::format("sh.helm.release.v1.theirs.v{}", number);
    const Json labels{{"owner", "helm"}, {"name", "theirs"}, {"version", std::to_string(number)}, {"status", status}};
    world.kubernetes.objects["/api/v1/namespaces/db/secrets/" + name] = {
        {"metadata", {{"name", name}, {"namespace", "db"}, {"labels", labels}}}, {"manifest", manifest}};
  }

  static std::string requested(const char* group, const char* resource, const char* release) {
    return fmt::format(
        "apiserver_requested_deprecated_apis{{group=\"{}\",removed_release=\"{}\",resource=\"{}\","
        "subresource=\"\",version=\"v1beta1\"}} 1\n",
        group, release, resource);
  }

  std::string at_version(const char* version, const std::string& spec = {}) const {
    return aks_file(pool, fmt::format("kubernetesVersion: '{}', {}", version, spec));
  }

  const std::string pool = "vmSize: Standard_D4ds_v5, count: 1";
  const std::string policy =
      "{apiVersion: admissionregistration.k8s.io/v1beta1, kind: ValidatingAdmissionPolicy, metadata: {name: old}}";
  const std::string flow =
      "{apiVersion: flowcontrol.apiserver.k8s.io/v1beta3, kind: FlowSchema, metadata: {name: old}}";
  const std::string widget = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: one}}";

 private:
  support::ScratchFolder folder_;
};

TEST_F(Apis, OfAHelmReleaseHoldUpTheUpgradeOfEveryKindOfCluster) {
  using Describe = std::function<std::string(const std::string&)>;
  for (const Describe& file : {Describe([&](const auto& spec) { return aks_file(pool, spec); }),
                               Describe([&](const auto& spec) { return kubeadm_file(pool, spec); }),
                               Describe([&](const auto& spec) { return tenant_file(pool, spec); })}) {
    const std::string newer = file("kubernetesVersion: '1.35'");
    SCOPED_TRACE(newer);
    World world(Reach::Kubernetes);
    ASSERT_EQ(world.apply(file("kubernetesVersion: '1.33'")).error(), "");
    add_revision(world, 1, "deployed", policy + "\n---\n" + flow);
    add_revision(world, 2, "failed", "");

    EXPECT_EQ(world.apply(newer).error(),
              "Kubernetes 1.34 removes admissionregistration.k8s.io/v1beta1, which the Helm release db/theirs uses for "
              "ValidatingAdmissionPolicy old; first upgrade that release to a chart that has "
              "admissionregistration.k8s.io/v1; or pass --allow-outage");
    EXPECT_EQ(world.changes_sent, 0);

    add_revision(world, 3, "deployed", flow);  // That one was gone before.
    const Attempt upgraded = world.apply(newer);
    EXPECT_EQ(upgraded.error(), "");
    EXPECT_FALSE(upgraded.says("was not checked"));
  }
}

TEST_F(Apis, OfAManifestAreNamedOnceThoughApplyingItIsARequest) {
  change_to(at_version("1.33"));
  serve("admissionregistration.k8s.io/v1beta1", "ValidatingAdmissionPolicy");
  change_to(at_version("1.33", with({policy})));
  kubernetes.metrics = requested("admissionregistration.k8s.io", "validatingadmissionpolicies", "1.34");

  EXPECT_TRUE(apply(at_version("1.34", with({policy})))
                  .error()
                  .ends_with("all.yaml:1; write apiVersion: admissionregistration.k8s.io/v1; or pass --allow-outage"));
  EXPECT_EQ(changes_sent, 0);
  change_to(aks_file(pool, with({policy})));  // An omitted version keeps the live one, which serves it.
}

TEST_F(Apis, ThatAClientHasRequestedCountIfTheyGoOnTheWay) {
  change_to(at_version("1.33"));
  kubernetes.metrics = "# TYPE apiserver_requested_deprecated_apis gauge\n" + requested("", "endpoints", "") +
                       requested("networking.k8s.io", "servicecidrs", "1.37");
  EXPECT_EQ(plan(at_version("1.35")).error(), "");

  kubernetes.metrics += requested("later.k8s.io", "things", "1.35");
  EXPECT_EQ(plan(at_version("1.34")).error(), "");
  EXPECT_TRUE(
      apply(at_version("1.35")).error().starts_with("Kubernetes 1.35 removes things from later.k8s.io/v1beta1"));
  options.allow_outage = true;
  change_to(at_version("1.35"));
}

TEST_F(Apis, AreReadOnlyForAnUpgradeAndWhatIsUnreadIsSaid) {
  change_to(at_version("1.33"));
  int asked = 0;
  kubernetes_wire = [&](const http::Request& request, const auto& deliver) -> Result<http::Response> {
    if (!request.url.contains("/metrics") && !request.url.contains("/v1/secrets")) return deliver();
    ++asked;
    return http::Response{403, {}, R"({"reason": "Forbidden", "message": "no right"})"};
  };
  EXPECT_EQ(plan(at_version("1.33", "tags: {a: b}")).error(), "");
  EXPECT_EQ(asked, 0);

  const Attempt denied = plan(at_version("1.34"));
  EXPECT_TRUE(denied.says("shop: the upgrade to 1.34 was not checked for removed APIs in its Helm releases: no right"));
  EXPECT_TRUE(denied.says("its clients, as /metrics cannot be read"));

  kubernetes_wire = no_route();
  EXPECT_TRUE(plan(at_version("1.34")).says("was not checked for removed APIs in its Helm releases and its clients"));
}

TEST_F(Apis, ThatANewClusterLacksAreRefusedBeforeItIsMade) {
  EXPECT_TRUE(
      apply(aks_file(pool, with({flow}))).error().ends_with("write apiVersion: flowcontrol.apiserver.k8s.io/v1"));
  EXPECT_EQ(changes_sent, 0);
}

TEST_F(Apis, ThatCannotComeAreNotAwaited) {
  const std::string misspelt = "{apiVersion: v1, kind: Configmap, metadata: {name: one}}";
  const Attempt first = apply(aks_file(pool, with({misspelt, widget})));
  EXPECT_TRUE(first.says("the cluster has no kind Configmap in v1; correct its apiVersion and kind"));
  EXPECT_FALSE(first.says("after 2 minutes"));

  for (const std::string& object : {misspelt, widget, flow}) {
    EXPECT_TRUE(plan(aks_file(pool, with({object}))).plan.has(engine::Action::Refuse)) << object;
  }
}

TEST_F(Apis, ThatAnOperatorBringsAreAwaitedWhereverItIsListed) {
  change_to(aks_file(pool));
  serve("apps/v1", "Deployment");
  const std::string file =
      aks_file(pool, with({widget, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: operator}}"}));
  std::optional<core::Time> started;
  kubernetes_wire = [&](const http::Request&, const auto& deliver) {
    if (!started && kubernetes.objects.contains("/apis/apps/v1/deployments/operator")) started = clock.now();
    if (started && clock.now() - *started > std::chrono::seconds(30)) serve("example.com/v1", "Widget");
    return deliver();
  };
  change_to(file);
  EXPECT_TRUE(kubernetes.objects.contains("/apis/example.com/v1/widgets/one"));
}

}  // namespace
}  // namespace azkctl::simulation
