#include "convert/terraform/shown.h"

#include <unordered_set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/core/text_file.h"
#include "convert/terraform/json_text.h"
#include "convert/terraform/shown_pools.h"
#include "convert/terraform/shown_values.h"
#include "terraform/hcl/limits.h"

namespace azkctl::convert {
namespace {

constexpr std::size_t longest_name = 1024;  // Of an address, a type or a reason.

// The text is not the output of `terraform show -json`.
std::unexpected<Error> wrong_input(std::string_view text, const std::string& file) {
  const std::string_view start = core::trim(text).substr(0, 200);
  const auto is = [&](std::string_view what, std::string help) {
    return fail(fmt::format("{} is {}, not the output of `terraform show -json`", file, what), std::move(help));
  };
  constexpr auto usual = "run `terraform plan -out=tfplan`, and then `terraform show -json tfplan > plan.json`";
  if (start.empty()) return is("empty", usual);
  if (start.starts_with("PK\x03\x04"))
    return is("a binary plan", "give it to `terraform show -json`, in the folder where it was made");
  if (start.starts_with('{') && start.contains("\"@level\"")) return is("the log of `terraform plan -json`", usual);
  if (start.starts_with("[command]"))
    return is("a log of the action setup-terraform", "give that action `terraform_wrapper: false`");
  if (start.starts_with('{') && start.contains("\"serial\""))
    return is("a raw state file", "give it to `terraform show -json`, in the folder of its configuration");
  if (start.starts_with('{') && !JsonText::of(text)) return is("broken or cut-off JSON", usual);
  return is(start.starts_with('{') ? "some other JSON" : "some other text", usual);
}

Result<Json> tree_of(JsonText part) {
  if (part.count_values() > most_values_in_part)
    return fail(
        fmt::format("one resource or the configuration has more than the limit of {} values", most_values_in_part));
  return core::parse_json(part.text());
}

Result<std::string> name_in(JsonText object, std::string_view key) {
  const std::string_view text = object[key].text();
  if (text.size() > longest_name) return fail(fmt::format("a resource's {} is over {} bytes", key, longest_name));
  return core::text_at(TRY(core::parse_json(text)), "");
}

Action action_in(const Json& change) {
  const Json& actions = core::list_at(change, "/actions");
  const auto has = [&](const char* word) { return std::ranges::contains(actions, Json(word)); };
  if (has("create") && has("delete"))
    return actions.front() == "create" ? Action::CreateThenDelete : Action::DeleteThenCreate;
  if (has("create")) return Action::Create;
  if (has("delete")) return Action::Delete;
  return has("update") ? Action::Update : Action::Keep;
}

std::vector<std::string> replace_paths_in(const Json& change) {
  constexpr int most = 20;
  std::vector<std::string> paths;
  for (const Json& steps : core::list_at(change, "/replace_paths") | std::views::take(most)) {
    std::string path;
    for (const Json& step : steps) {
      if (step.is_number()) path += fmt::format("[{}]", core::dump(step));
      if (step.is_string()) path += (path.empty() ? "" : ".") + core::text_at(step, "");
    }
    paths.push_back(path.substr(0, longest_name));
  }
  return paths;
}

bool is_of_azure(const Instance& instance) {
  return instance.type.starts_with("azurerm_") || instance.type.starts_with("azapi_");
}

void gather_secrets(const Json& value, std::vector<std::string>& secrets) {
  if (value.is_string()) secrets.push_back(value.get<std::string>());
  if (!value.is_structured()) return;
  for (const Json& part : value) gather_secrets(part, secrets);
}

class ShownReader {
 public:
  ShownReader(std::string_view text, const std::string& file, core::Document configuration)
      : text_(text), configuration_(configuration), values_(std::move(configuration)), shown_{.file = file} {}

  // A resource that has no change, as with -target, and a data source that is read already are only in the state.
  Result<Shown> read(JsonText whole) && {
    const JsonText planned = whole["planned_values"];
    const JsonText changes = whole["resource_changes"];
    shown_.is_plan = !planned.is_null() || !changes.is_null();
    shown_.is_complete = whole["complete"].text() != "false";
    TRY(read_variables(TRY(tree_of(whole["variables"]))));
    TRY(changes.for_each([this](JsonText each) { return read_change(each); }));
    TRY(read_module((shown_.is_plan ? whole["prior_state"] : whole)["values"]["root_module"], true));
    TRY(read_module(planned["root_module"], false));
    reconnect_pools(shown_);
    shown_.before.is_exact = shown_.after.is_exact = true;
    return std::move(shown_);
  }

 private:
  // Without its arguments. None if it has been read before.
  Result<std::optional<Instance>> begin(JsonText resource) {
    Instance instance{TRY(name_in(resource, "address")), TRY(name_in(resource, "type")),
                      TRY(name_in(resource, "mode")) == "data"};
    // What is left of a replacement that failed halfway.
    for (const char* key : {"deposed", "deposed_key"}) {
      if (const std::string deposed = TRY(name_in(resource, key)); !deposed.empty())
        instance.address += fmt::format(" (deposed {})", deposed);
    }
    if (!seen_.insert(instance.address).second) return std::nullopt;
    if (seen_.size() > most_shown_resources)
      return fail(fmt::format("it has more than the limit of {} resources", most_shown_resources));
    instance.place = {shown_.file, line_of(resource)};
    instance.written = hcl::object({}, instance.address);
    return instance;
  }

  // Counts on from the last offset, because resources are read nearly in order.
  int line_of(JsonText part) {
    const auto next = static_cast<std::size_t>(part.text().data() - text_.data());
    const auto [from, to] = std::minmax(offset_, next);
    const auto lines = static_cast<int>(std::ranges::count(text_.substr(from, to - from), '\n'));
    line_ += next > offset_ ? lines : -lines;
    offset_ = next;
    return line_;
  }

  Result<Instance> filled(Instance instance, const ShownTrees& trees) {
    if (!trees.value.is_object()) return instance;
    instance.written = TRY(values_.arguments_of(instance.address, trees));
    instance.subscription = subscription_of(instance);
    return instance;
  }

  Result<> read_change(JsonText resource) {
    const std::optional<Instance> instance = TRY(begin(resource));
    if (!instance) return {};
    const Json change = is_of_azure(*instance) ? TRY(tree_of(resource["change"]))
                                               : Json{{"actions", TRY(tree_of(resource["change"]["actions"]))}};
    const auto side = [&](const std::string& name) {
      return filled(*instance, {core::at(change, name), core::at(change, name + "_sensitive"),
                                core::at(change, name + "_unknown")});
    };
    const Action action = action_in(change);
    const bool is_forgotten = action == Action::Keep && core::at(change, "/after").is_null();
    if (action != Action::Delete) shown_.after.instances.push_back(TRY(side(is_forgotten ? "/before" : "/after")));
    if (action != Action::Create)
      shown_.before.instances.push_back(action == Action::Keep ? shown_.after.instances.back() : TRY(side("/before")));
    if (!instance->is_data)
      shown_.changes.emplace_back(instance->address, action, TRY(name_in(resource, "action_reason")),
                                  replace_paths_in(change));
    return {};
  }

  Result<> read_module(JsonText module, bool exists, int depth = 0) {
    if (depth > hcl::deepest_module) return fail(fmt::format("its modules nest over {} deep", hcl::deepest_module));
    TRY(module["resources"].for_each([&](JsonText resource) -> Result<> {
      const std::optional<Instance> instance = TRY(begin(resource));
      if (!instance) return {};
      const Json tree = is_of_azure(*instance) ? TRY(tree_of(resource)) : Json();
      shown_.after.instances.push_back(
          TRY(filled(*instance, {core::at(tree, "/values"), core::at(tree, "/sensitive_values"), Json()})));
      if (exists) shown_.before.instances.push_back(shown_.after.instances.back());
      return {};
    }));
    return module["child_modules"].for_each([&](JsonText child) { return read_module(child, exists, depth + 1); });
  }

  Result<> read_variables(const Json& variables) {
    for (const auto& [name, variable] : variables.items()) {
      const Json& value = core::at(variable, "/value");
      const Json& sensitive =
          core::at(*configuration_, core::child_pointer("/root_module/variables", name) + "/sensitive");
      shown_.after.inputs[name] = TRY(values_.arguments_of("var." + name, {value, sensitive, Json()}));
      if (sensitive == true) gather_secrets(value, shown_.after.secrets);
    }
    return {};
  }

  hcl::Value subscription_of(const Instance& instance) {
    std::string key = values_.provider_key_of(instance.address);
    if (key.empty()) key = instance.type.substr(0, instance.type.find('_'));
    const Json& provider = core::at(*configuration_, core::child_pointer("/provider_config", key));
    const Json& expression = core::at(provider, "/expressions/subscription_id");
    const std::string source = core::text_at(expression, "/references/0");
    if (source.empty()) return hcl::from_json(core::at(expression, "/constant_value"));
    const bool is_root_variable = source.starts_with("var.") && core::list_at(expression, "/references").size() == 1 &&
                                  !provider.contains("module_address");
    const auto variable = shown_.after.inputs.find(source.substr(source.find('.') + 1));
    return is_root_variable && variable != shown_.after.inputs.end() ? variable->second : hcl::unknown(source);
  }

  std::string_view text_;
  core::Document configuration_;
  ShownValues values_;
  Shown shown_;
  std::unordered_set<std::string> seen_;  // Addresses.
  std::size_t offset_ = 0;
  int line_ = 1;  // At that offset.
};

}  // namespace

Result<Shown> parse_shown(std::string_view text, const std::string& file) {
  const JsonText whole = JsonText::of(text).value_or(JsonText());
  if (whole["format_version"].is_null()) return wrong_input(text, file);
  if (whole["errored"].text() == "true")
    return fail(file + " is a plan that ended in an error, so it lacks changes and cannot be applied",
                "fix what `terraform plan` reported, and plan again");
  Result<Shown> shown = tree_of(whole["configuration"]).and_then([&](Json configuration) {
    return ShownReader(text, file, std::move(configuration)).read(whole);
  });
  if (shown) return shown;
  return fail(fmt::format("{}: {}", file, shown.error().message), "plan the cluster alone, with -target");
}

Result<Shown> read_shown(const std::string& path) {
  if (path == "-") return parse_shown(TRY(core::read_standard_input(largest_shown)), "<stdin>");
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
    return fail(path + " is a folder, not the output of `terraform show -json`",
                "name the plan's JSON first, and the workloads after it");
  return parse_shown(TRY(core::read_text(path, largest_shown)), path);
}

}  // namespace azkctl::convert
