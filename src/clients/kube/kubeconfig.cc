#include "clients/kube/kubeconfig.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/file.h>

#include "base/core/text_file.h"
#include "base/pki/digest.h"
#include "base/yaml/convert.h"
#include "base/yaml/parse.h"

namespace azkctl::kube {
namespace {

constexpr auto entry_lists = std::to_array<std::string_view>({"clusters", "users", "contexts"});

// An error gives only the place: the parser's words could quote a key.
Result<yaml::Node> parse_kubeconfig(const core::Secret& text, const std::string& file) {
  auto documents = yaml::parse(text.reveal(), file);
  const std::string help = "the file was not changed; fix it, or name another file";
  if (!documents)
    return fail(fmt::format("{}:{}: this kubeconfig is not valid YAML", file, documents.error().position.line), help);
  if (documents->empty()) return yaml::from_json({{"apiVersion", "v1"}, {"kind", "Config"}});

  const yaml::Node& root = documents->front();
  const auto is_list = [&](std::string_view key) {
    const yaml::Node* list = root.find(key);
    return list == nullptr || list->kind == yaml::Kind::Sequence || list->kind == yaml::Kind::Null;
  };
  const std::string kind = root.text_of("kind");
  if (documents->size() > 1 || root.kind != yaml::Kind::Mapping || (!kind.empty() && kind != "Config") ||
      !std::ranges::all_of(entry_lists, is_list)) {
    return fail(fmt::format("{} is not a kubeconfig", file), help);
  }
  return std::move(documents->front());
}

Result<Json> parse_handed_out(const core::Secret& kubeconfig) {
  Json config = yaml::to_json(TRY(parse_kubeconfig(kubeconfig, "the cluster's kubeconfig")));
  if (core::text_at(config, "/clusters/0/cluster/server").empty())
    return fail("the cluster's kubeconfig names no server");
  return config;
}

yaml::Node* entry_named(yaml::Node& config, std::string_view list, const std::string& name) {
  yaml::Node* entries = config.find(list);
  if (entries == nullptr) return nullptr;
  const auto found =
      std::ranges::find(entries->items, name, [](const yaml::Node& entry) { return entry.text_of("name"); });
  return found != entries->items.end() ? &*found : nullptr;
}

void set_entry(yaml::Node& config, std::string_view list, const Json& entry) {
  if (yaml::Node* existing = entry_named(config, list, entry["name"])) {
    *existing = yaml::from_json(entry);
    return;
  }
  yaml::Node& entries = config.find(list) != nullptr ? *config.find(list) : config.set(list, {});
  entries.kind = yaml::Kind::Sequence;
  entries.items.push_back(yaml::from_json(entry));
}

// What the entry of that name holds under `key`; null if there is none.
Json content_of(yaml::Node& config, std::string_view list, const std::string& name, const std::string& key) {
  const yaml::Node* entry = entry_named(config, list, name);
  return entry != nullptr ? core::at(yaml::to_json(*entry), "/" + key) : Json();
}

bool has_own_plugin(const Json& user) { return core::text_at(user, "/exec/args/0") == "token"; }

Result<std::string> choose_name(yaml::Node& config, const Credentials& credentials) {
  for (const std::string& name : credentials.names) {
    const Json context = content_of(config, "contexts", name, "context");
    for (const Json& extension : core::list_at(context, "/extensions")) {
      if (core::equals_ignoring_case(core::text_at(extension, "/extension/id"), credentials.id)) return name;
    }
  }
  for (const std::string& name : credentials.names) {
    if (std::ranges::none_of(entry_lists,
                             [&](std::string_view list) { return entry_named(config, list, name) != nullptr; }))
      return name;
  }
  return fail(
      fmt::format("the kubeconfig already has entries of other clusters named {}", core::join(credentials.names, ", ")),
      "name another file");
}

}  // namespace

core::Secret write_kubeconfig(const Access& access) {
  const http::Connection& tls = access.connection;
  const auto only = [](const char* key, const Json& value) { return Json::array({{{"name", "admin"}, {key, value}}}); };
  return core::Secret(yaml::emit(yaml::from_json(
      {{"apiVersion", "v1"},
       {"kind", "Config"},
       {"clusters",
        only("cluster", {{"server", access.server}, {"certificate-authority-data", pki::base64(tls.ca_pem)}})},
       {"users", only("user", {{"client-certificate-data", pki::base64(tls.client_certificate_pem)},
                               {"client-key-data", pki::base64(tls.client_key_pem.reveal())}})},
       {"contexts", only("context", {{"cluster", "admin"}, {"user", "admin"}})},
       {"current-context", "admin"}})));
}

Result<Access> read_access(const core::Secret& kubeconfig) {
  const Json config = TRY(parse_handed_out(kubeconfig));
  const auto decoded = [&](std::string_view pointer) { return pki::from_base64(core::text_at(config, pointer)); };
  Access access{.server = core::text_at(config, "/clusters/0/cluster/server"),
                .token = core::Secret(core::text_at(config, "/users/0/user/token"))};
  access.connection.ca_pem = TRY(decoded("/clusters/0/cluster/certificate-authority-data"));
  access.connection.client_certificate_pem = TRY(decoded("/users/0/user/client-certificate-data"));
  access.connection.client_key_pem = core::Secret(TRY(decoded("/users/0/user/client-key-data")));
  if (!access.server.starts_with("https://")) return fail("the cluster's kubeconfig names a server without TLS");
  if (access.token.empty() && access.connection.client_key_pem.empty() &&
      !has_own_plugin(core::at(config, "/users/0/user"))) {
    return fail("the cluster signs users in through a login plugin, which azkctl does not run", {}, needs_plugin);
  }
  return access;
}

Result<core::Secret> with_own_plugin(const core::Secret& kubeconfig, std::string_view audience,
                                     const std::vector<std::string>& command,
                                     const std::vector<std::string>& environment) {
  Json config = TRY(parse_handed_out(kubeconfig));
  const Json& user = core::at(config, "/users/0/user");
  const bool asks_entra = has_own_plugin(user) ||
                          std::ranges::contains(core::list_at(user, "/exec/args"), Json(audience)) ||
                          core::text_at(user, "/auth-provider/config/apiserver-id") == audience;
  if (!asks_entra) return kubeconfig;
  Json plugin{{"apiVersion", "client.authentication.k8s.io/v1"},
              {"command", command.at(0)},
              {"args", std::vector(command.begin() + 1, command.end())},
              {"interactiveMode", "Never"}};
  for (const std::string& setting : environment) {
    const std::size_t sign = setting.find('=');
    plugin["env"].push_back({{"name", setting.substr(0, sign)}, {"value", setting.substr(sign + 1)}});
  }
  config["users"][0]["user"] = {{"exec", std::move(plugin)}};
  return core::Secret(yaml::emit(yaml::from_json(config)));
}

Result<Merged> merge(const core::Secret& existing, const std::string& file, const Credentials& credentials,
                     Selection selection) {
  const Json incoming = TRY(parse_handed_out(credentials.kubeconfig));
  yaml::Node config = TRY(parse_kubeconfig(existing, file));
  const std::string name = TRY(choose_name(config, credentials));

  // What the user has set in our entries stays: a namespace, a proxy, a login plugin of their choice.
  Json cluster = content_of(config, "clusters", name, "cluster");
  cluster.merge_patch(core::at(incoming, "/clusters/0/cluster"));
  Json user = content_of(config, "users", name, "user");
  if (!user.contains("exec") || has_own_plugin(user) || !core::at(incoming, "/users/0/user").contains("exec"))
    user = core::at(incoming, "/users/0/user");
  Json context = content_of(config, "contexts", name, "context");
  if (context.is_null())
    context["extensions"] = Json::array({{{"name", "azkctl"}, {"extension", {{"id", credentials.id}}}}});
  context["cluster"] = name;
  context["user"] = name;
  set_entry(config, "clusters", {{"name", name}, {"cluster", cluster}});
  set_entry(config, "users", {{"name", name}, {"user", user}});
  set_entry(config, "contexts", {{"name", name}, {"context", context}});
  if (selection == Selection::Always || config.text_of("current-context").empty()) {
    config.set("current-context", yaml::text_node(name));
  }
  return Merged{core::Secret(yaml::emit(config)), name, config.text_of("current-context") == name};
}

Result<Merged> merge_into(const std::filesystem::path& file, const Credentials& credentials, Selection selection) {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::absolute(file, error).parent_path();
  std::filesystem::create_directories(folder, error);
  // The file itself is replaced, so its folder carries the lock. A killed process leaves no such lock behind.
  const core::Descriptor lock(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (lock) ::flock(lock.get(), LOCK_EX);

  const bool exists = std::filesystem::exists(file, error) || error;
  if (exists && !error && !std::filesystem::is_regular_file(file, error))
    return fail(fmt::format("{} is not a regular file", file.string()));
  const core::Secret existing(exists ? TRY(core::read_text(file)) : "");
  Merged merged = TRY(merge(existing, file.string(), credentials, selection));
  TRY(core::replace_file(file, merged.text.reveal()));
  return merged;
}

}  // namespace azkctl::kube
