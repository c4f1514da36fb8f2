#include "clients/kube/kubeconfig.h"

#include <thread>

#include <nlohmann/json.hpp>

#include "base/yaml/convert.h"
#include "base/yaml/parse.h"
#include "tests/support/files.h"

namespace azkctl::kube {
namespace {

Credentials credentials_for(const std::string& name, const std::string& token = "t") {
  return {core::Secret("{clusters: [{name: x, cluster: {server: 'https://" + name +
                       ".invalid'}}], users: [{name: x, user: {token: " + token + "}}]}"),
          "/clusters/" + name,
          {name, name + "-group"}};
}

Json as_json(const std::string& text) { return yaml::to_json(yaml::parse(text, "test").value().at(0)); }

const std::string others = R"(
apiVersion: v1
kind: Config
current-context: "007"
preferences: {colors: true}
extensions: [{name: tool, extension: {last: "1.10", on: "yes"}}]
clusters: [{name: shop, cluster: {server: "https://theirs.invalid"}}]
contexts: [{name: "007", context: {cluster: shop, user: me}}]
users:
  - name: me
    user:
      exec: {command: login, args: ["", "a: b", "line\nbreak", "~"], env: null}
)";

TEST(Kubeconfig, KeepsEveryOtherEntryEvenOneOfTheSameName) {
  const Merged merged = merge(core::Secret(others), "config", credentials_for("shop"), Selection::Always).value();
  Json config = as_json(merged.text.reveal());

  EXPECT_EQ(merged.context, "shop-group");
  EXPECT_EQ(std::exchange(config["current-context"], "007"), "shop-group");
  for (const char* list : {"clusters", "users", "contexts"}) config[list].erase(1);
  EXPECT_EQ(config, as_json(others));
}

TEST(Kubeconfig, ANewContextDoesNotDisplaceTheCurrentOneUnasked) {
  const Merged first = merge({}, "config", credentials_for("dev"), Selection::IfNone).value();
  const Merged second = merge(first.text, "config", credentials_for("prod"), Selection::IfNone).value();
  EXPECT_TRUE(first.is_current && !second.is_current);
  EXPECT_EQ(as_json(second.text.reveal())["current-context"], "dev");
}

TEST(Kubeconfig, RenewsItsOwnEntryAndKeepsWhatTheUserSetInIt) {
  Json config = as_json(merge({}, "config", credentials_for("shop"), Selection::IfNone).value().text.reveal());
  EXPECT_EQ(config["current-context"], "shop");
  config["contexts"][0]["context"]["namespace"] = "web";
  config["clusters"][0]["cluster"]["proxy-url"] = "socks5://localhost:1080";
  config["current-context"] = "other";

  const Json renewed =
      as_json(merge(core::Secret(config.dump()), "config", credentials_for("shop", "new"), Selection::IfNone)
                  .value()
                  .text.reveal());

  config["users"][0]["user"]["token"] = "new";
  EXPECT_EQ(renewed, config);
}

TEST(Kubeconfig, LeavesAFileThatItCannotReadAsItIs) {
  const support::ScratchFolder folder;
  for (const char* text :
       {"users: [{token: 's3cret", "just text", "clusters: {a: b}", "kind: Cluster", "a: 1\n---\nb: 2"}) {
    const auto file = folder.write("config", text);
    EXPECT_FALSE(merge_into(file, credentials_for("shop"), Selection::Always).error().message.contains("s3cret"));
    EXPECT_EQ(core::read_file(file).value(), text);
  }
}

TEST(Kubeconfig, MergesAtTheSameTimeLoseNothing) {
  const support::ScratchFolder folder;
  const auto file = folder.path() / "new" / "config";
  {
    std::vector<std::jthread> merges;
    merges.reserve(8);
    for (int i = 0; i < 8; ++i)
      merges.emplace_back(
          [&, i] { EXPECT_TRUE(merge_into(file, credentials_for("c" + std::to_string(i)), Selection::Always)); });
  }
  EXPECT_EQ(as_json(core::read_file(file).value())["contexts"].size(), 8);
}

TEST(Kubeconfig, CredentialsThatNeedAPluginAreToldApart) {
  EXPECT_EQ(read_access(core::Secret(others)).error().code, needs_plugin);
  EXPECT_EQ(read_access(credentials_for("shop").kubeconfig).value().server, "https://shop.invalid");
}

}  // namespace
}  // namespace azkctl::kube
