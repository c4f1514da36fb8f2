#include "clients/kube/manifest.h"

#include <nlohmann/json.hpp>

#include "tests/support/files.h"

namespace azkctl::kube {
namespace {

std::string object_text(const std::string& kind, const std::string& name) {
  return R"({"apiVersion": "v1", "kind": ")" + kind + R"(", "metadata": {"name": ")" + name + "\"}}";
}

TEST(Manifests, ComeInTheOrderOfTheirFilesWithNamespacesFirst) {
  const support::ScratchFolder folder;
  folder.write("b/deep.JSON", R"({"kind": "List", "items": [)" + object_text("Secret", "third") + "]}");
  folder.write("a.yml", "---\n# nothing\n---\n" + object_text("Service", "second"));
  folder.write("c.yaml", object_text("Namespace", "first"));
  folder.write("README.md", "not: [yaml");
  folder.write(".git/hidden.yaml", "not: [yaml");

  std::vector<std::string> names;
  for (const Manifest& manifest : load_manifests({folder.path()}).value()) names.push_back(format_as(manifest.name));
  EXPECT_EQ(names, (std::vector<std::string>{"Namespace first", "Service second", "Secret third"}));
}

TEST(Manifests, AreTypedAsKubectlTypesThem) {
  const support::ScratchFolder folder;
  const auto file = folder.write(
      "a.yaml", "{apiVersion: v1, kind: A, metadata: {name: a}, spec: [0644, yes, '1', 1.5, .1, 500m, 1_000, ~]}");
  EXPECT_EQ(core::at(*load_manifests({file}).value().at(0).object, "/spec").dump(),
            R"([420,true,"1",1.5,0.1,"500m",1000,null])");
}

TEST(Manifests, LinksAreFollowedOnceAndOneThatLeadsNowhereIsAnError) {
  const support::ScratchFolder folder;
  folder.write("shared/a.yaml", object_text("Pod", "a"));
  const std::filesystem::path own = folder.write("own/b.yaml", object_text("Pod", "b")).parent_path();
  std::filesystem::create_directory_symlink("../shared", own / "base");
  std::filesystem::create_directory_symlink(".", own / "circle");
  EXPECT_EQ(files_below(own).value(), (std::vector{own / "b.yaml", own / "base/a.yaml"}));

  std::filesystem::remove_all(folder.path() / "shared");
  EXPECT_TRUE(files_below(own).error().message.ends_with("base: it is a broken symbolic link"));
}

TEST(Manifests, AKustomizationIsOneSourceAndStandsForItsBases) {
  const support::ScratchFolder folder;
  const std::filesystem::path& top = folder.path();
  folder.write("apps/base/kustomization.yaml", "resources: [web.yaml]");
  folder.write("apps/base/web.yaml", object_text("Pod", "web"));
  folder.write("between/Kustomization", "bases: [../apps/base]");
  folder.write("apps/part/kustomization.yml", "kind: Component");
  folder.write("apps/plain.yaml", object_text("Pod", "plain"));
  const std::filesystem::path file = folder.write("apps/prod/kustomization.yaml", "resources: [../../between]");

  EXPECT_EQ(sources_below({top / "apps"}).value(), (std::vector{top / "apps/plain.yaml", top / "apps/prod"}));
  EXPECT_EQ(sources_below({top / "apps/base", file}).value(), (std::vector{top / "apps/base", top / "apps/prod"}));
  EXPECT_TRUE(load_manifests({top / "apps"}).error().message.ends_with("kubectl, which is not on PATH"));
}

TEST(Manifests, AMistakeIsNamedWithItsLine) {
  const support::ScratchFolder folder;
  const auto error_for = [&](const std::string& text) {
    return load_manifests({folder.write("a.yaml", text)}).error().message;
  };

  EXPECT_TRUE(error_for("\napiVersion: v1\nkind: Pod\n")
                  .ends_with("a.yaml:2: a Kubernetes object needs metadata.name, as text"));
  EXPECT_EQ(parse_manifests("{apiVersion: v1, kind: Pod, metadata: {name: y}}", "a.yaml").error().help,
            "YAML reads the value as true; put it in quotes");
  EXPECT_TRUE(error_for("a:\n\tb: c").contains("a.yaml:2:1: a tab"));
  EXPECT_TRUE(error_for(object_text("Pod", "p") + "\n---\n" + object_text("Pod", "p"))
                  .contains("a.yaml:3: Pod p is already described at"));
  EXPECT_TRUE(load_manifests({folder.path() / "missing"}).error().message.ends_with("No such file or directory"));
}

}  // namespace
}  // namespace azkctl::kube
