// Run commands and extensions: what of them is to run in a machine, and when.
//
// Their private part `run` has the `digest` of what was last started, its `task`, `startTime`, `result` and `failure`.
#pragma once

#include <string>

#include "local/azure/types.h"

namespace azkctl::local::azure {

Answer<> shape_run_command(Subscription& subscription, const Draft& draft);
Answer<> shape_extension(Subscription& subscription, const Draft& draft);

// A write that changes no property runs nothing, and ends as the last run did.
Answer<> start_run_command(Subscription& subscription, const Draft& draft);
Answer<> start_extension(Subscription& subscription, const Draft& draft);

void stop_script(Subscription& subscription, const Json& resource);

// Differs when a property does, protected ones too.
std::string script_digest(const Json& resource);

// {machine}/runCommand.
Answer<Reply> run_command_action(Subscription& subscription, const Call& call);

}  // namespace azkctl::local::azure
