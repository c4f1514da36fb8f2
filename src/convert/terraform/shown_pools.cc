#include "convert/terraform/shown_pools.h"

#include "base/core/text.h"

namespace azkctl::convert {
namespace {

constexpr auto owner_argument = "kubernetes_cluster_id";

bool is_managed_cluster(const Instance& each) { return each.type == "azurerm_kubernetes_cluster" && !each.is_data; }

// With its last dot. Empty for the root module.
std::string module_of(const Instance& each) { return each.address.substr(0, each.address.rfind(each.type + ".")); }

class Owners {
 public:
  explicit Owners(const Shown& plan) {
    for (const Instance& each : plan.before.instances) {
      if (is_managed_cluster(each)) by_old_id_[each.written["id"].text] = each.address;
      if (each.written[owner_argument].is(hcl::Kind::Text)) old_ids_[each.address] = each.written[owner_argument].text;
    }
    for (const Instance& each : plan.after.instances) {
      if (!is_managed_cluster(each) || !each.written["id"].is(hcl::Kind::Null)) continue;
      new_.insert(each.address);
      by_module_[module_of(each)].push_back(each.address);
    }
  }

  // The cluster that the pool was in, the one of its own key, or the only new one of its module. Empty if it is none.
  std::string of(const Instance& pool) {
    const std::string& source = pool.written[owner_argument].text;
    const bool is_local = source.starts_with(module_of(pool) + "local.");
    if (!is_local && source.ends_with(".id")) return {};
    const std::string key =
        pool.address.substr(std::min(pool.address.find('[', module_of(pool).size()), pool.address.size()));
    const std::vector<std::string>& neighbours = by_module_[module_of(pool)];
    const std::string only = is_local && neighbours.size() == 1 ? neighbours.front() : "";
    const std::string former = old_ids_.contains(pool.address) ? by_old_id_[old_ids_[pool.address]] : "";
    for (const std::string& candidate : {former, source + key, only}) {
      if (new_.contains(candidate)) return candidate;
    }
    return {};
  }

 private:
  std::map<std::string, std::string, core::LessIgnoringCase> by_old_id_;  // The clusters' addresses.
  std::map<std::string, std::string> old_ids_;                            // By the pools' addresses.
  std::set<std::string> new_;
  std::map<std::string, std::vector<std::string>> by_module_;  // The new ones.
};

}  // namespace

void reconnect_pools(Shown& plan) {
  Owners owners(plan);
  for (Instance& pool : plan.after.instances) {
    const std::string owner = pool.written[owner_argument].is(hcl::Kind::Unknown) ? owners.of(pool) : "";
    if (!owner.empty()) pool.set_argument(owner_argument, hcl::reference(owner + ".id"));
  }
}

}  // namespace azkctl::convert
