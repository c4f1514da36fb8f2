#include "terraform/provisioner/workspace.h"

#include <fmt/format.h>

#include "base/core/marks.h"
#include "base/pki/digest.h"
#include "terraform/hcl/write.h"

namespace azkctl::provisioner {
namespace {

namespace fs = std::filesystem;

constexpr auto generated_file = "azkctl.generated.tf";

std::unexpected<Error> cannot(std::string_view verb, const fs::path& path, const std::error_code& error) {
  return fail(fmt::format("cannot {} {}: {}", verb, path.string(), error.message()));
}

// It lies beside the user's folder, so that `../` still holds.
Result<> prepare_folder(const fs::path& source, const fs::path& workspace, const std::string& generated) {
  std::error_code error;
  for (const fs::path& path : folder_entries(workspace)) {
    if (fs::is_symlink(path, error)) fs::remove(path, error);
  }
  TRY(core::replace_file(workspace / generated_file, generated));
  fs::permissions(workspace, fs::perms::owner_all, error);
  if (error) return cannot("protect", workspace, error);
  for (const fs::path& path : folder_entries(source)) {
    if (path.filename() == ".terraform" || fs::exists(workspace / path.filename(), error)) continue;
    fs::create_symlink(".." / source.filename() / path.filename(), workspace / path.filename(), error);
    if (error) return cannot("link to", path, error);
  }
  return {};
}

// All that the program has left there, but for what `init` brings back.
std::vector<fs::path> state_files(const fs::path& workspace) {
  std::vector<fs::path> files;
  for (const fs::path& path : folder_entries(workspace)) {
    std::error_code ignored;
    if (!fs::is_symlink(path, ignored) && path.filename() != generated_file &&
        !path.filename().string().starts_with(".terraform"))
      files.push_back(path);
  }
  return files;
}

// Even a `plan` wrote this file, so it does not prove whose the state is.
bool was_last_prepared_for(const fs::path& workspace, const blueprint::Site& site) {
  std::string text = core::lower(core::read_file(workspace / generated_file).value_or(""));
  std::erase(text, ' ');
  const auto has = [&](std::string_view local, const std::string& value) {
    return text.contains(fmt::format("\n{}={}\n", local, core::lower(hcl::quote(value))));
  };
  return has("subscription_id", site.subscription.name()) && has("resource_group_name", site.group.name());
}

// Whether the program, given this cluster's locals and a copy of that state, would leave all that is in it alone.
Result<bool> fits_this_cluster(TerraformRun trial, const fs::path& shared, const fs::path& source,
                               const std::string& generated) {
  trial.workspace += ".trial";
  std::error_code error;
  fs::remove_all(trial.workspace, error);
  const auto planned = [&]() -> Result<TerraformPlan> {
    TRY(prepare_folder(source, trial.workspace, generated));
    for (const fs::path& path : state_files(shared)) {
      fs::remove(trial.workspace / path.filename(), error);
      fs::copy(path, trial.workspace / path.filename(), fs::copy_options::recursive, error);
      if (error) return cannot("copy", path, error);
    }
    TRY(trial.init());
    return trial.plan(false);
  }();
  fs::remove_all(trial.workspace, error);
  return TRY(planned).only_creates();
}

// The shared folder becomes this cluster's if it was last prepared for this cluster and its state fits too. It is
// ignored if neither holds. If only one holds, the user must decide.
Result<> take_over_shared(const TerraformRun& run, const blueprint::Site& site, const fs::path& source,
                          const std::string& generated, bool exists) {
  const fs::path shared = shared_workspace(site, source);
  std::error_code error;
  if (fs::exists(run.workspace, error) || shared.empty()) return {};
  const bool was_last = was_last_prepared_for(shared, site);
  if (!was_last && !exists) return {};
  const bool fits = TRY(fits_this_cluster(run, shared, source, generated));
  if (!was_last && !fits) return {};
  if (was_last != fits) {
    return fail(fmt::format("the state in {} may be that of {} in {}, or of another cluster of the same name",
                            shared.string(), site.cluster.name, site.group.name()),
                fmt::format("if it is this cluster's, rename that folder to {0}; if not, make an empty folder {0}",
                            run.workspace.string()));
  }
  fs::rename(shared, run.workspace, error);
  return error ? cannot("rename", shared, error) : Result<>();
}

}  // namespace

std::string state_mark_of(const blueprint::Site& site) {
  return core::lower(fmt::format("{}/{}", site.subscription.name(), site.owner));
}

std::set<fs::path> folder_entries(const fs::path& folder) {
  std::set<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != end(entry); entry.increment(error))
    paths.insert(entry->path());
  return paths;
}

fs::path shared_workspace(const blueprint::Site& site, const fs::path& source) {
  const fs::path shared = source.parent_path() / (".provisioner-" + site.short_name);
  return state_files(shared).empty() ? "" : shared;
}

Result<TerraformRun> open_workspace(const Session& session, const blueprint::Site& site, process::Program program,
                                    const fs::path& source, const std::string& generated, bool exists) {
  // No cluster's name has a dot, so this is never the shared folder of another.
  const std::string name = fmt::format(".provisioner-{}.{}", site.short_name, pki::short_hash(state_mark_of(site), 8));
  TerraformRun run{session, std::move(program), source.parent_path() / name};
  TRY(take_over_shared(run, site, source, generated, exists));
  TRY(prepare_folder(source, run.workspace, generated));
  TRY(run.init());
  if (const std::string mark = TRY(run.output(marks::state_mark)); !mark.empty() && mark != state_mark_of(site)) {
    return fail(fmt::format("its state belongs to the cluster {}", core::printable(mark)), own_state_advice);
  }
  return run;
}

}  // namespace azkctl::provisioner
