#include "cli/saved_plan.h"

#include <ranges>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "base/yaml/convert.h"
#include "config/decode.h"
#include "ops/fingerprint.h"
#include "terraform/provisioner/provisioner.h"

namespace azkctl::cli {
namespace {

// Raise it whenever what is hashed, or how, changes.
constexpr std::int64_t plan_format = 1;

constexpr auto plan_again = "nothing was changed; make a new plan with `azkctl plan --out`, and review that";

Result<Json> read_plan_file(const std::string& path) {
  Json content = core::parse_json(TRY(core::read_file(path, 16 * core::largest_file))).value_or(nullptr);
  if (core::text_at(content, "/kind") == config::saved_plan_kind) return content;
  return fail(fmt::format("{} is not a saved plan", path), "`azkctl plan --out FILE` writes one");
}

std::vector<std::string> texts_at(const Json& value, std::string_view pointer) {
  std::vector<std::string> texts;
  for (const Json& item : core::list_at(value, pointer)) texts.push_back(core::text_at(item, ""));
  return texts;
}

// By content, so that neither comments, line ends nor the checkout's place count.
Result<std::string> inputs_of(const Context& context, const Prepared& prepared) {
  Json inputs = Json::array();
  for (const yaml::Node& document : TRY(merged_documents(context, prepared.checked.file, config::Purpose::Use)))
    inputs.push_back(yaml::to_json(document));
  for (const incluster::LocalFiles& files : prepared.files) {
    inputs.push_back(files.ssh_public_key.value_or(""));
    for (const auto* texts : {&files.user_files.for_control_plane, &files.user_files.registry_passwords}) {
      for (const auto& [name, text] : *texts) inputs.push_back(pki::base64(text.reveal()));
    }
    for (const kube::Manifest& manifest : files.manifests) inputs.push_back(*manifest.object);
    for (const helm::Release& release : files.releases) inputs.push_back(release.source);
  }
  for (const Target& target : prepared.targets) inputs.push_back(TRY(provisioner::provisioner_sources(target.cluster)));
  return core::dump(inputs);
}

// Each cluster's id, with its cloud.
std::vector<std::string> cluster_places(const Prepared& prepared) {
  std::vector<std::string> places;
  places.reserve(prepared.targets.size());
  for (const Target& target : prepared.targets)
    places.push_back(fmt::format("{} in {}", target.site().id, prepared.azure->session().arm.channel().cloud().name));
  std::ranges::sort(places, core::LessIgnoringCase());
  return places;
}

Json flag_values(JobFlags& flags) {
  Json values = Json::object();
  for (const Option& option : job_options(flags)) {
    if (auto* const* flag = std::get_if<bool*>(&option.target)) values[option.names] = **flag;
    if (auto* const* text = std::get_if<std::string*>(&option.target)) values[option.names] = **text;
  }
  return values;
}

Result<> take_over_flags(const SavedPlan& saved, JobFlags& flags) {
  JobFlags untouched;
  const Json usual = flag_values(untouched);
  const Json given = flag_values(flags);
  for (const Option& option : job_options(flags)) {
    const std::string pointer = core::child_pointer("", option.names);
    const Json& planned = core::at(core::at(*saved.content, "/flags"), pointer);
    if (planned.type() != core::at(usual, pointer).type())
      return fail(fmt::format("{} does not say whether it was made with {}", saved.path, option.names), plan_again);
    if (core::at(given, pointer) != core::at(usual, pointer) && core::at(given, pointer) != planned) {
      return fail(fmt::format("{} was not made with this {}", saved.path, option.names),
                  "a saved plan brings its own flags: leave this flag out, or plan again with it", wrong_usage);
    }
    if (auto* const* flag = std::get_if<bool*>(&option.target)) **flag = core::flag_at(planned, "");
    if (auto* const* text = std::get_if<std::string*>(&option.target)) **text = core::text_at(planned, "");
  }
  return {};
}

Json fingerprint_json(const ops::Fingerprint& fingerprint) {
  Json result{{"salt", fingerprint.salt},
              {"inputs", fingerprint.inputs},
              {"changes", Json::array()},
              {"resources", Json::object()}};
  for (const ops::HashedChange& change : fingerprint.changes) {
    result["changes"].push_back({{"action", change.action},
                                 {"id", change.id.text()},
                                 {"label", change.label},
                                 {"paths", change.paths},
                                 {"hash", change.hash}});
  }
  for (const auto& [id, hash] : fingerprint.resources) result["resources"][id.text()] = hash;
  return result;
}

ops::Fingerprint fingerprint_from(const Json& content) {
  ops::Fingerprint fingerprint{.salt = core::text_at(content, "/salt"), .inputs = core::text_at(content, "/inputs")};
  for (const Json& change : core::list_at(content, "/changes")) {
    fingerprint.changes.push_back({core::text_at(change, "/action"), ResourceId(core::text_at(change, "/id")),
                                   core::text_at(change, "/label"), texts_at(change, "/paths"),
                                   core::text_at(change, "/hash")});
  }
  for (const auto& [id, hash] : core::at(content, "/resources").items())
    fingerprint.resources[ResourceId(id)] = core::text_at(hash, "");
  return fingerprint;
}

}  // namespace

Result<> check_place_for_plan(const std::string& path) {
  if (path == "-")
    return fail("--out needs a file", "name a file; standard output already shows the plan", wrong_usage);
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return {};
  if (std::filesystem::is_regular_file(path, ignored) &&
      (std::filesystem::is_empty(path, ignored) || read_plan_file(path)))
    return {};
  return fail(fmt::format("{} exists and is not a saved plan, so it was left as it is", path),
              "name another file with --out");
}

Result<> save_plan(const std::string& path, const Context& context, JobFlags flags, const Prepared& prepared) {
  const std::string inputs = TRY(inputs_of(context, prepared));
  const config::Variables variables = TRY(declared_variables(context));
  Json content = fingerprint_json(TRY(ops::fingerprint_of(prepared.job, inputs, pki::hex(pki::random_bytes(16)))));
  content.update({{"kind", config::saved_plan_kind},
                  {"format", plan_format},
                  {"release", AZKCTL_VERSION},
                  {"files", cluster_files(context)},
                  {"variables", variables | std::views::keys | std::ranges::to<std::vector>()},
                  {"cluster", chooses(context) ? core::join(prepared.cluster_names(), ",") : ""},
                  {"flags", flag_values(flags)},
                  {"roll", flags.options.roll},
                  {"for", cluster_places(prepared)}});
  return core::replace_file(path, core::dump(content, 2) + "\n");
}

Result<SavedPlan> open_saved_plan(const std::string& path, Context& context, JobFlags& flags) {
  SavedPlan saved{path, TRY(read_plan_file(path))};
  const Json& content = *saved.content;
  if (const std::int64_t format = core::integer_at(content, "/format"); format != plan_format) {
    return fail(fmt::format("{} has format {}, from azkctl {}; this release reads format {}", path, format,
                            core::text_at(content, "/release"), plan_format),
                "use one release for both the plan and the apply");
  }
  TRY(take_over_flags(saved, flags));
  if (flags.options.roll.empty()) flags.options.roll = texts_at(content, "/roll");
  if (context.files.empty()) context.files = texts_at(content, "/files");
  if (const std::string names = core::text_at(content, "/cluster"); !names.empty() && !chooses(context))
    context.clusters = core::split(names, ',') | std::ranges::to<std::vector<std::string>>();
  const config::Variables given = TRY(declared_variables(context));
  for (const std::string& name : texts_at(content, "/variables")) {
    if (given.contains(name)) continue;
    return fail(fmt::format("{} was made with --var {}", path, name),
                "a saved plan holds no variable's value, so pass the same --var again", wrong_usage);
  }
  return saved;
}

Result<> check_still_holds(const SavedPlan& saved, const Context& context, const Prepared& prepared) {
  const std::vector<std::string> planned_for = texts_at(*saved.content, "/for");
  if (const std::vector<std::string> places = cluster_places(prepared);
      !std::ranges::equal(planned_for, places, core::equals_ignoring_case)) {
    return fail(fmt::format("{} is a plan for {}, not for {}", saved.path, core::join(planned_for, " and "),
                            core::join(places, " and ")),
                plan_again);
  }
  const ops::Fingerprint then = fingerprint_from(*saved.content);
  const ops::Fingerprint now = TRY(ops::fingerprint_of(prepared.job, TRY(inputs_of(context, prepared)), then.salt));
  if (now.inputs != then.inputs) {
    return fail(fmt::format("{} is stale: the file has changed since the plan was made, or a variable, a manifest or "
                            "another file that the file names",
                            saved.path),
                plan_again);
  }
  const std::vector<std::string> differences = ops::differences_between(then, now);
  if (differences.empty()) return {};
  return std::unexpected(
      Error{.message = fmt::format("{} is stale: the cloud has changed since the plan was made", saved.path),
            .help = plan_again,
            .excerpt = core::join(differences, "\n")});
}

}  // namespace azkctl::cli
