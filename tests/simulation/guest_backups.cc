// What the scripts for backups and restores do on the simulated machines. The backups really go to the local cloud's
// Blob storage, with the machine's token.

#include "base/http/url.h"
#include "tests/simulation/blobs.h"
#include "tests/simulation/guests.h"

namespace azkctl::simulation {
namespace {

Result<BlobClient> blobs_of(local::azure::Cloud& cloud, const local::azure::Machine& machine, Guests::Settings files) {
  const Result<Json> place = core::parse_json(files["/etc/azkctl/backup.json"]);
  if (!place) return fail("this machine is not set up for backups");
  const http::Response token =
      cloud.token_for(machine, {.url = "?api-version=2018-02-01&resource=https://storage.azure.com/&msi_res_id=" +
                                       http::escape(core::text_at(*place, "/identity")),
                                .headers = {{"Metadata", "true"}}});
  if (!token.ok()) return fail(token.body);
  return BlobClient{cloud, *place, Json::parse(token.body)};
}

}  // namespace

Result<std::string> Guests::run_for_backups(const local::azure::Machine& machine, const std::string& purpose,
                                            Settings& settings) {
  check_etcd_majority();
  if (purpose == "examine") return !is_member(machine) ? "nothing" : kubernetes_.is_up ? "majority" : "data";
  if (purpose == "backup") {
    const bool is_fit = is_member(machine) && (kubernetes_.is_up || settings["MINORITY"] == "yes");
    return is_fit ? back_up(machine, settings["KIND"]) : "";
  }
  if (purpose == "restore") return restore(machine, settings);
  if (purpose == "leave") {
    if (is_member(machine)) etcd[machine.computer_name].machine_uid.clear();
    return "";
  }
  const BlobClient client = TRY(blobs_of(cloud_, machine, files[machine.uid]));
  const Json content = TRY(client.download(settings["BACKUP"]));
  if (damaged.contains(settings["BACKUP"])) return fail("the backup is damaged");
  fetched_[machine.uid] = content;
  return authority_.certificate;
}

Result<std::string> Guests::back_up(const local::azure::Machine& machine, const std::string& kind) {
  const BlobClient client = TRY(blobs_of(cloud_, machine, files[machine.uid]));
  const Member& member = etcd.at(machine.computer_name);
  const Json content{{"objects", kubernetes_.is_up ? kubernetes_.objects : without_majority_},
                     {"files", member.plane_files}};
  std::string name = TRY(client.upload(authority_.certificate, clock_.now(), kind, member.api_server, content));
  last_backup_ = clock_.now();
  return name;
}

Result<std::string> Guests::restore(const local::azure::Machine& machine, Settings& settings) {
  if (!fetched_.contains(machine.uid)) return fail("no backup has been fetched");
  for (const auto& [host, member] : etcd) {
    if (member.machine_uid != machine.uid && machines_.contains(member.machine_uid))
      return fail(host + " could come back with the old data");
  }
  const Json backup = fetched_.extract(machine.uid).mapped();
  etcd.clear();
  kubernetes_.objects = backup["objects"];
  std::erase_if(kubernetes_.objects, [](const auto& each) {
    return each.first.starts_with("/api/v1/nodes/") &&
           core::text_at(each.second, "/metadata/labels/azkctl~1pool") == "control-plane";
  });
  start_control_plane(machine, core::parse_version(settings["KUBERNETES"]).value(), backup["files"]);
  return "";
}

void Guests::take_hourly_backup() {
  if (!takes_hourly_backups || !kubernetes_.is_up || clock_.now() - std::chrono::hours(1) < last_backup_) return;
  for (const auto& [host, member] : etcd) {
    if (answers(member) && back_up(machines_.at(member.machine_uid), "hourly")) return;
  }
}

}  // namespace azkctl::simulation
