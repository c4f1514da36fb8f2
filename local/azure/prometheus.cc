#include "local/azure/prometheus.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/pki/digest.h"
#include "local/azure/draft.h"
#include "local/azure/groups.h"
#include "local/azure/monitoring.h"
#include "local/azure/records.h"
#include "local/azure/subscriptions.h"

namespace azkctl::local::azure {
namespace {

std::string account_group_of(const Json& account) {
  const ResourceId id = parse_id(core::text_at(account, "/id"));
  return fmt::format("{}/resourceGroups/MA_{}_{}_managed", subscription_of(id), id.name,
                     core::text_at(account, "/location"));
}

std::string monitor_host(const Draft& draft) {
  return fmt::format("https://{}-{}.{}", core::lower(draft.id.name),
                     pki::hex(pki::sha256(core::lower(draft.id.text))).substr(0, 4),
                     core::text_at(draft.body, "/location"));
}

}  // namespace

Answer<> shape_collection_endpoint(Subscription& /*subscription*/, const Draft& draft) {
  Json& properties = draft.body["properties"];
  properties["provisioningState"] = "Succeeded";
  put_default(properties, "/immutableId", "dce-" + pki::hex(pki::random_bytes(16)));
  for (const auto& [key, service] : {std::pair{"configurationAccess", "handler.control"},
                                     {"logsIngestion", "ingest"},
                                     {"metricsIngestion", "metrics.ingest"}}) {
    properties[key] = {{"endpoint", fmt::format("{}-1.{}.monitor.azure.invalid", monitor_host(draft), service)}};
  }
  return {};
}

Answer<> shape_monitor_account(Subscription& /*subscription*/, const Draft& draft) {
  draft.body["id"] = fmt::format("{}/resourcegroups/{}/providers/microsoft.monitor/accounts/{}",
                                 subscription_of(draft.id), draft.id.group, draft.id.name);
  Json& properties = draft.body["properties"];
  properties["provisioningState"] = "Succeeded";
  put_default(properties, "/accountId", pki::random_uuid());
  core::put(properties, "/metrics/internalId", "mac_" + core::text_at(properties, "/accountId"));
  core::put(properties, "/metrics/prometheusQueryEndpoint", monitor_host(draft) + ".prometheus.monitor.azure.invalid");
  const auto own = [&](const char* type) {
    return fmt::format("{}/providers/{}/{}", account_group_of(draft.body), type, draft.id.name);
  };
  properties["defaultIngestionSettings"] = {{"dataCollectionEndpointResourceId", own(collection_endpoint_type)},
                                            {"dataCollectionRuleResourceId", own(collection_rule_type)}};
  return {};
}

Answer<> make_account_group(Subscription& subscription, const Draft& draft) {
  const std::string group = account_group_of(draft.body);
  if (subscription.store.contains(group)) return {};
  const std::string location = core::text_at(draft.body, "/location");
  Json record = group_record(group, location);
  record["managedBy"] = draft.body.at("id");
  subscription.store.put(group, std::move(record));
  for (const Json& id : core::at(draft.body, "/properties/defaultIngestionSettings"))
    TRY(write_at_once(subscription, core::text_at(id, ""), {{"location", location}}));
  return {};
}

void remove_account_group(Subscription& subscription, const Json& account) {
  const std::string group = account_group_of(account);
  if (core::at(*subscription.store.find(group), "/managedBy") == account.at("id")) subscription.store.erase(group);
}

}  // namespace azkctl::local::azure
