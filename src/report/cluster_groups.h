// Merging what several clusters have in common, so that it is printed once with all their names.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

namespace azkctl::report {

// Items must be added cluster by cluster, and must outlive this. Groups keep the order of their first items.
template <typename Item, typename Key = std::string>
class ClusterGroups {
 public:
  struct Group {
    const Item* item;  // The first with its key.
    std::vector<std::string> clusters;
  };

  // Adds the cluster to the key's group. Returns false, and adds nothing, if the cluster is already in that group.
  bool merge(Key key, const Item& item, const std::string& cluster) {
    const auto [place, is_new] = places_.try_emplace(std::move(key), groups_.size());
    if (is_new) groups_.push_back({&item, {}});
    std::vector<std::string>& clusters = groups_[place->second].clusters;
    if (!is_new && clusters.back() == cluster) return false;
    clusters.push_back(cluster);
    return true;
  }

  // Adds a group that no other item joins.
  void add_alone(const Item& item, const std::string& cluster) { groups_.push_back({&item, {cluster}}); }

  const std::vector<Group>& groups() const { return groups_; }

 private:
  std::vector<Group> groups_;
  std::map<Key, std::size_t> places_;
};

}  // namespace azkctl::report
