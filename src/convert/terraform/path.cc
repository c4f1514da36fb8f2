// Reads a path as a Terraform folder, or as the JSON of a plan or a state.
#include "convert/terraform/configuration.h"
#include "convert/terraform/shown.h"

namespace azkctl::convert {

Result<Configuration> read_terraform(const std::filesystem::path& path, const Variables& variables, Imported& into) {
  std::error_code ignored;
  if (path != "-" && std::filesystem::is_directory(path, ignored)) return read_terraform_folder(path, variables, into);
  const bool is_source = path.extension() == ".tf" || path.string().ends_with(".tf.json");
  if (!is_source || !std::filesystem::exists(path, ignored)) return TRY(read_shown_with_files(path, variables)).after;
  // Terraform never reads one file without the rest of its folder.
  return read_terraform_folder(path.has_parent_path() ? path.parent_path() : ".", variables, into);
}

}  // namespace azkctl::convert
