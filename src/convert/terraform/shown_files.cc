// What the files of a plan know and its JSON does not: lines, comments, and what local values come to.
#include "convert/terraform/shown.h"

namespace azkctl::convert {
namespace {

bool may_be_of_aks(const Instance& instance) {
  return instance.type.contains("kubernetes_cluster") || instance.type == "azapi_resource";
}

// Null if neither the file's folder nor the current one makes any of its clusters and pools.
std::shared_ptr<const Configuration> configuration_beside(const std::filesystem::path& file, const Shown& shown,
                                                          Variables variables) {
  variables.planned = shown.after.inputs;
  std::set<std::string_view> addresses;
  for (const Instance& instance : shown.after.instances | std::views::filter(may_be_of_aks))
    addresses.insert(instance.address);
  const auto is_shown = [&](const Instance& each) { return addresses.contains(each.address); };
  for (const std::filesystem::path& folder : {file.parent_path(), std::filesystem::path(".")}) {
    Imported unused_findings;
    Result<Configuration> read = read_terraform_folder(folder, variables, unused_findings);
    if (read && std::ranges::any_of(read->instances, is_shown))
      return std::make_shared<const Configuration>(*std::move(read));
  }
  return nullptr;
}

// A plan shows an argument that comes to null, and that the provider then fills in, just as one that is not known yet.
hcl::Value without_unwritten(const hcl::Value& planned, const hcl::Value& written) {
  if (planned.first_unknown() == nullptr || planned.secret) return planned;
  if (planned.items().size() == 1 && written.items().size() == 1)
    return hcl::list({without_unwritten(planned.items()[0], written.items()[0])});
  if (!planned.is(hcl::Kind::Object) || !written.is(hcl::Kind::Object)) return planned;
  hcl::Entries entries;
  for (const auto& [name, value] : planned.entries()) {
    const hcl::Value& own = written[name];
    const bool is_nothing = own.is(hcl::Kind::Null) || (own.contents && own.items().empty() && own.entries().empty());
    if (!value.is(hcl::Kind::Unknown) || !is_nothing) entries[name] = without_unwritten(value, own);
  }
  return hcl::object(std::move(entries), planned.text);
}

}  // namespace

Result<Shown> read_shown_with_files(const std::string& path, const Variables& variables) {
  Shown shown = TRY(read_shown(path));
  for (const std::string& file : variables.files) TRY(read_source(file));
  const std::shared_ptr<const Configuration> files = configuration_beside(path, shown, variables);
  if (!files) return shown;
  shown.before.files = shown.after.files = files;
  shown.after.secrets.append_range(files->secrets);
  std::map<std::string_view, const Instance*> written;
  for (const Instance& each : files->instances) written[each.address] = &each;
  for (Instance& each : shown.after.instances) {
    if (!each.is_data && written.contains(each.address))
      each.written = without_unwritten(each.written, written.at(each.address)->written);
  }
  return shown;
}

}  // namespace azkctl::convert
