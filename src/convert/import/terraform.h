// The AKS clusters of a Terraform configuration as our file.
#pragma once

#include "convert/import/terraform_module.h"

namespace azkctl::convert {

// `path` is a folder, or a file with the output of `terraform show -json`.
Result<Imported> import_terraform(const std::filesystem::path& path, const Variables& variables);
Result<Imported> import_terraform_json(std::string_view content, const std::string& file);

}  // namespace azkctl::convert
