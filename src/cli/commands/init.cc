#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/file.h"
#include "base/core/text.h"
#include "base/yaml/convert.h"
#include "cli/command.h"

namespace azkctl::cli {
namespace {

constexpr std::string_view aks_starter =
#include "cli/commands/starter-aks.yaml.inc"
    ;
constexpr std::string_view kubeadm_starter =
#include "cli/commands/starter-kubeadm.yaml.inc"
    ;
constexpr std::string_view hosted_starter =
#include "cli/commands/starter-hosted.yaml.inc"
    ;

struct InitFlags {
  std::string name;
  std::string type = "aks";
};

// The name must be short, because the name of the node resource group contains it twice.
bool is_usable_name(std::string_view name) {
  constexpr std::size_t longest = 32;
  const auto is_alphanumeric = [](unsigned char c) { return std::isalnum(c) != 0; };
  return !name.empty() && name.size() <= longest && is_alphanumeric(name.front()) && is_alphanumeric(name.back()) &&
         std::ranges::all_of(name, [&](char c) { return is_alphanumeric(c) || c == '-' || c == '_'; });
}

Result<Exit> run_init(Context& context, const InitFlags& flags) {
  if (context.files.size() > 1) return fail("init writes one file", "give -f once", wrong_usage);
  if (!is_usable_name(flags.name)) {
    return fail(fmt::format("'{}' is not a valid cluster name", flags.name),
                "use up to 32 letters, digits, '-' and '_', with a letter or digit at each end", wrong_usage);
  }
  std::string text(flags.type == "aks" ? aks_starter : flags.type == "kubeadm" ? kubeadm_starter : hosted_starter);
  constexpr std::string_view placeholder = "CLUSTER_NAME";
  text.replace(text.find(placeholder), placeholder.size(), core::trim(yaml::emit(yaml::text_node(flags.name))));
  if (context.first_file() == "-") {
    context.console.result(text);
    return Exit::Done;
  }

  if (std::error_code ignored; std::filesystem::exists(context.first_file(), ignored)) {
    return fail(fmt::format("{} exists, and was left as it is", context.first_file()), "name another file with -f");
  }
  TRY(core::create_file(context.first_file(), text));
  if (context.wants_json()) {
    context.console.result_json({{"file", context.first_file()}});
  } else {
    context.console.result(
        fmt::format("Wrote {}. Edit it, then run `azkctl check` and `azkctl apply`.\n", context.first_file()));
  }
  return Exit::Done;
}

}  // namespace

Command init_command() {
  const auto flags = std::make_shared<InitFlags>();
  return {.name = "init",
          .summary = "Write a short, commented starting file",
          .examples = R"(azkctl init shop
azkctl init shop -f shop.yaml)",
          .reads_file = true,
          .options = {{.names = "NAME", .help = "The cluster's name", .target = &flags->name, .required = true},
                      {"--type", "The kind of control plane [aks]", &flags->type, {}, {"aks", "kubeadm", "hosted"}}},
          .run = [flags](Context& context) { return run_init(context, *flags); }};
}

}  // namespace azkctl::cli
