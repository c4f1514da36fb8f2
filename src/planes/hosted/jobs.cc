#include "planes/hosted/jobs.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/core/marks.h"
#include "base/http/url.h"
#include "base/pki/digest.h"
#include "blueprint/machines/tenant_backups.h"
#include "incluster/steps.h"

namespace azkctl::planes {
namespace {

// It is tried once, and stays for a while so that its log can be read.
Json job_from(const Json& schedule, const blueprint::Site& tenant, const std::string& command,
              const std::string& argument) {
  Json spec = core::at(schedule, "/spec/jobTemplate/spec");
  spec.update({{"backoffLimit", 0}, {"ttlSecondsAfterFinished", 600}});
  spec["template"]["spec"]["containers"][0]["args"] = Json::array({command, argument});
  const std::string name = fmt::format("{}-{}", blueprint::backup_name(tenant.cluster), pki::hex(pki::random_bytes(4)));
  const Json labels{{marks::owner_label, incluster::owner_label_value(tenant)}, {marks::job_label, command}};
  return {
      {"apiVersion", "batch/v1"}, {"kind", "Job"}, {"metadata", {{"name", name}, {"labels", labels}}}, {"spec", spec}};
}

// Unless it is told otherwise, Kubernetes deletes a Job and leaves its pods. With Foreground, the Job outlasts them.
Result<std::vector<std::string>> jobs_labelled(const kube::Client& management, const blueprint::Site& tenant,
                                               const std::string& label, std::string_view propagation) {
  const Home home(tenant);
  const std::string selector = fmt::format("{}={},{}", marks::owner_label, incluster::owner_label_value(tenant), label);
  std::vector<std::string> paths;
  for (const Json& job : TRY(management.list(home.jobs_path() + "?labelSelector=" + http::escape(selector))))
    paths.push_back(
        fmt::format("{}/{}?propagationPolicy={}", home.jobs_path(), core::text_at(job, "/metadata/name"), propagation));
  return paths;
}

// Null while it has none.
Result<Json> pod_of_job(const Hosting& hosting, const Json& job) {
  const std::string selector = "batch.kubernetes.io/job-name=" + core::text_at(job, "/metadata/name");
  const Json pods = TRY(
      TRY(hosting.api->client()).list(hosting.home.namespace_path() + "/pods?labelSelector=" + http::escape(selector)));
  return core::at(pods, "/0");
}

// Returns the pod once it has ended; null if it was taken away.
Result<Json> await_job(const Work& work, const Hosting& hosting, const Json& job) {
  Json pod;
  const auto phase = [&] { return core::text_at(pod, "/status/phase"); };
  TRY(hosting.await(work, std::chrono::minutes(5), [&]() -> Result<std::string> {
    pod = TRY(pod_of_job(hosting, job));
    return pod.is_null() || phase() == "Pending" ? "the Job's pod has not started" : "";
  }));
  TRY(work.wait_until(std::chrono::minutes(46), [&]() -> Result<std::string> {
    pod = TRY(pod_of_job(hosting, job));
    return phase() == "Running" ? "the Job's pod is running" : "";
  }));
  return pod;
}

}  // namespace

Result<std::string> run_backup_job(const Work& work, const Hosting& hosting, const std::string& command,
                                   const std::string& argument) {
  const blueprint::Site& tenant = hosting.cluster->site;
  Json job;
  TRY(work.retry([&]() -> Result<> {
    const kube::Client client = TRY(hosting.api->client());
    const Json schedule = TRY(client.find(blueprint::backup_paths(tenant.cluster).back()));
    if (!hosting.owns(schedule))
      return fail(fmt::format("{} is not set up for backups", tenant.cluster.name), "`azkctl apply` sets up backups");
    if (job.is_null()) job = job_from(schedule, tenant, command, argument);
    return client.create_once(hosting.home.jobs_path(), job);
  }));
  const Json pod = TRY(await_job(work, hosting, job));
  const std::string words = core::text_at(pod, "/status/containerStatuses/0/state/terminated/message");
  if (core::at(pod, "/status/phase") == "Succeeded") return core::printable(core::trim(words));
  return std::unexpected(
      Error{.message = fmt::format("the Job {}/{} in {} has failed", hosting.home.namespace_name,
                                   core::text_at(job, "/metadata/name"), hosting.home.management.cluster.name),
            .excerpt = pod.is_null() ? "the Job's pod is gone" : words + core::text_at(pod, "/status/message")});
}

Result<> end_backup_jobs(const Work& work, const Hosting& hosting, const std::string& command) {
  return work.wait_until(std::chrono::minutes(10), [&]() -> Result<std::string> {
    const kube::Client client = TRY(work.deleting_client(*hosting.api));
    const std::vector<std::string> paths = TRY(
        jobs_labelled(client, hosting.cluster->site, fmt::format("{}={}", marks::job_label, command), "Foreground"));
    for (const std::string& path : paths) TRY(client.remove(path));
    return paths.empty() ? "" : "the Job of an earlier run is being ended";
  });
}

Result<std::vector<std::string>> backup_remains(const kube::Client& management, const blueprint::Site& tenant) {
  std::vector<std::string> paths = TRY(jobs_labelled(management, tenant, marks::job_label, "Background"));
  for (const std::string& path : blueprint::backup_paths(tenant.cluster)) {
    if (incluster::owner_label_of(TRY(management.find(path))) == incluster::owner_label_value(tenant))
      paths.push_back(path);
  }
  return paths;
}

}  // namespace azkctl::planes
