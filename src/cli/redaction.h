// Teaching the redactor a run's secrets, and keeping them out of the run's plan.
#pragma once

#include "base/process/program.h"
#include "base/secrets/redactor.h"
#include "config/decode.h"
#include "incluster/local_files.h"
#include "job/job.h"

namespace azkctl::cli {

void learn_secrets(const config::File& file, secrets::Redactor& redactor);
void learn_secrets(const incluster::LocalFiles& files, secrets::Redactor& redactor);
void learn_terraform_secrets(const process::Program& program, const std::filesystem::path& folder,
                             secrets::Redactor& redactor);

// Every command seals its job through this, so that none can show a job that is not redacted.
Result<> redact_and_seal(Job& job, const secrets::Redactor& redactor);

}  // namespace azkctl::cli
