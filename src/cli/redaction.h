// Telling the redactor of the secrets that a run has beyond its file, and keeping them out of its plan.
#pragma once

#include "base/process/program.h"
#include "base/secrets/redactor.h"
#include "engine/plan.h"
#include "incluster/local_files.h"

namespace azkctl::cli {

void learn_secrets(const incluster::LocalFiles& files, secrets::Redactor& redactor);
void learn_terraform_secrets(const process::Program& program, const std::filesystem::path& folder,
                             secrets::Redactor& redactor);
void redact(engine::Plan& plan, const secrets::Redactor& redactor);

}  // namespace azkctl::cli
