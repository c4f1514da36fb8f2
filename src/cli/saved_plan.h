// The file that `plan --out` writes and `apply --plan` reads. It is never run: `apply` plans again, and goes on only
// if the new plan is the same.
#pragma once

#include <string>

#include "cli/prepare.h"

namespace azkctl::cli {

// Fails if saving would overwrite a file that is not a saved plan. Call it before any request is sent.
Result<> check_place_for_plan(const std::string& path);

Result<> save_plan(const std::string& path, const Context& context, JobFlags flags, const Prepared& prepared);

struct SavedPlan {
  std::string path;
  core::Document content;
};

// Also takes over the plan's flags, and its files and cluster where the command line names none.
Result<SavedPlan> open_saved_plan(const std::string& path, Context& context, JobFlags& flags);

// Fails if the files or the cloud have changed since the plan was saved.
Result<> check_still_holds(const SavedPlan& saved, const Context& context, const Prepared& prepared);

}  // namespace azkctl::cli
