// Laying one file's documents over another's: mappings merge by key, and lists by their items' names.

#include <map>
#include <set>

#include <fmt/format.h>

#include "base/core/text.h"
#include "base/yaml/parse.h"
#include "config/layers.h"
#include "config/shape.h"
#include "config/source.h"

namespace azkctl::config {
namespace {

using yaml::Entry;
using yaml::Kind;
using yaml::Node;

// As in Kubernetes' strategic merge patches, which kustomize's users know.
constexpr std::string_view directive_key = "$patch";

// In values visited or copied. A document without a name is laid over every cluster, so the files' own limits multiply.
constexpr std::size_t most_effort = 4 * yaml::most_nodes;

bool directs(const Node& node, std::string_view word) {
  return core::equals_ignoring_case(node.text_of(directive_key), word);
}

// A key whose lines are all commented out has no value, and must not take away what lies below it.
bool is_blank(const Node& node) { return node.kind == Kind::Null && node.text.empty(); }

// Within `values` and `arm`, null is kept, since Helm and a merge patch give it a meaning.
bool removes(const Node& value, const Shape* holder) {
  return directs(value, "delete") || (value.kind == Kind::Null && !is_blank(value) && !is_free_form(holder));
}

bool is_replacement_mark(const Node& item) { return item.entries.size() == 1 && directs(item, "replace"); }

bool has_distinct_names(const Node& sequence) {
  std::set<std::string> names;
  return std::ranges::all_of(sequence.items, [&](const Node& item) {
    return is_replacement_mark(item) || (!item.text_of("name").empty() && names.insert(item.text_of("name")).second);
  });
}

bool merges_by_name(const Node& below, const Node& above, const Shape* item_shape) {
  if (above.items.empty()) return false;
  if (is_free_form(item_shape)) return has_distinct_names(below) && has_distinct_names(above);
  return item_shape->kind == Shape::Kind::Object && shape_within(item_shape, "name") != nullptr;
}

// Azure's resources are told apart by type and parent as well.
bool has_qualified_names(const Shape* item_shape) {
  return !is_free_form(item_shape) && shape_within(item_shape, "parent") != nullptr;
}

bool agrees_in_qualifiers(const Node& below, const Node& above) {
  return std::ranges::all_of(words("type", "parent"), [&](std::string_view key) {
    return above.text_of(key).empty() || core::equals_ignoring_case(above.text_of(key), below.text_of(key));
  });
}

const Node* name_node(const Node& document) {
  const Node* metadata = document.find("metadata");
  const Node* written = metadata != nullptr ? metadata->find("name") : nullptr;
  return written != nullptr && written->kind == Kind::Scalar ? written : nullptr;
}

std::string cluster_name(const Node& document) {
  const Node* written = name_node(document);
  return written != nullptr ? written->text : "";
}

std::size_t effort_of(const Node& node) {
  return 1 + (node.text.size() / 64) + node.items.size() + node.entries.size();
}

template <typename Item>
void erase_at(std::vector<Item>& items, const std::set<std::size_t>& indexes) {
  if (indexes.empty()) return;
  std::vector<Item> kept;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!indexes.contains(i)) kept.push_back(std::move(items[i]));
  }
  items = std::move(kept);
}

class Merger {
 public:
  std::vector<core::Diagnostic> lay(std::vector<Node>& clusters, const std::vector<Node>& overlay) && {
    name_after_overlay(clusters, overlay);
    for (const Node& document : overlay) {
      if (document.kind != Kind::Mapping) {
        clusters.push_back(document);  // For the decoder to refuse.
      } else if (name_node(document) != nullptr) {
        lay_named(clusters, document);
      } else if (directs(document, "delete")) {
        complain(document.position, "", "the cluster to delete has no name", "write its metadata.name");
      } else {
        for (Node& cluster : clusters) merge(cluster, document, &cluster_shape(), "");
      }
    }
    return std::move(diagnostics_);
  }

 private:
  // A lone cluster takes the overlay's one name. If it has no name, it is the pattern for each that the overlay gives.
  void name_after_overlay(std::vector<Node>& clusters, const std::vector<Node>& overlay) {
    std::vector<const Node*> names;
    std::set<std::string, core::LessIgnoringCase> seen;
    for (const Node& document : overlay) {
      const Node* written = name_node(document);
      if (written != nullptr && directs(document, "delete")) return;
      if (written != nullptr && seen.insert(written->text).second) names.push_back(written);
    }
    if (clusters.size() != 1 || clusters[0].kind != Kind::Mapping || names.empty()) return;
    if (names.size() > 1 && name_node(clusters[0]) != nullptr) return;
    const Node pattern = std::move(clusters[0]);
    clusters.clear();
    for (const Node* written : names) {
      if (!spend_on_copy(pattern)) return;
      Node& cluster = clusters.emplace_back(pattern);
      Node* metadata = cluster.find("metadata");
      if (metadata == nullptr) {
        const auto spec = std::ranges::find(cluster.entries, "spec", &Entry::key);
        metadata = &cluster.entries.insert(spec, {"metadata", written->position})->value;
        metadata->position = written->position;
      }
      metadata->set("name", *written);
    }
  }

  void lay_named(std::vector<Node>& clusters, const Node& document) {
    const Node& written = *name_node(document);
    const auto found = std::ranges::find_if(
        clusters, [&](const Node& each) { return core::equals_ignoring_case(cluster_name(each), written.text); });
    const Node* spec = document.find("spec");
    const bool is_whole = spec != nullptr && spec->find("location") != nullptr && spec->find("nodePools") != nullptr;
    if (found != clusters.end() && directs(document, "delete")) {
      clusters.erase(found);
    } else if (found != clusters.end()) {
      merge(*found, document, &cluster_shape(), "");
    } else if (is_whole && !directs(document, "delete")) {
      merge(clusters.emplace_back(), document, &cluster_shape(), "");
    } else {
      std::vector<std::string> names(clusters.size());
      std::ranges::transform(clusters, names.begin(), cluster_name);
      complain(written.position, "metadata.name", fmt::format("the earlier files have no cluster '{}'", written.text),
               advice_on(written.text, names, "a new cluster needs its own location and nodePools"));
    }
  }

  void merge(Node& below, const Node& above, const Shape* shape, const std::string& path) {
    if (!spend(effort_of(above) + effort_of(below), above.position)) return;
    if (above.kind == Kind::Mapping) {
      merge_mapping(below, above, shape, path);
    } else if (above.kind == Kind::Sequence) {
      merge_list(below, above, shape_within(shape), path);
    } else {
      below = above;
    }
  }

  void merge_mapping(Node& below, const Node& above, const Shape* shape, const std::string& path) {
    if (const Node* directive = above.find(directive_key);
        directive != nullptr && !directs(above, "replace") && !directs(above, "delete")) {
      complain(directive->position, path, fmt::format("{} must be delete or replace", directive_key), "");
    }
    if (below.kind != Kind::Mapping || directs(above, "replace"))
      below = {.kind = Kind::Mapping, .position = above.position};
    std::map<std::string, std::size_t> index_of;
    for (const Entry& entry : below.entries) index_of.emplace(entry.key, index_of.size());

    std::set<std::size_t> removed;
    for (const Entry& entry : above.entries) {
      if (entry.key == directive_key || !spend(entry.key.size() / 64, entry.position)) continue;
      const auto found = index_of.find(entry.key);
      const bool is_new = found == index_of.end();
      const Shape* inner = shape_within(shape, entry.key);
      if (!is_new && removes(entry.value, shape)) {
        removed.insert(found->second);
      } else if (removes(entry.value, shape) && inner != nullptr) {
        if (shape->kind != Shape::Kind::Object) complain_of_absent_key(below, entry, path);
      } else if (is_new || !is_blank(entry.value)) {
        Entry& target = is_new ? below.entries.emplace_back(entry.key, entry.position) : below.entries[found->second];
        merge(target.value, entry.value, inner, key_path(path, entry.key));
        if (target.value.position == entry.value.position) target.position = entry.position;
      }
    }
    erase_at(below.entries, removed);
  }

  void merge_list(Node& below, const Node& above, const Shape* item_shape, const std::string& path) {
    const bool by_name = below.kind == Kind::Sequence && merges_by_name(below, above, item_shape) &&
                         std::ranges::none_of(above.items, is_replacement_mark);
    if (!by_name) below = {.kind = Kind::Sequence, .position = above.position};

    // An item is matched once, so that a name which the overlay repeats is reported as in any file.
    std::multimap<std::string, std::size_t> unmatched;
    for (const Node& item : below.items) unmatched.emplace(key_of(item, item_shape), unmatched.size());
    std::set<std::size_t> removed;
    for (std::size_t i = 0; i < above.items.size(); ++i) {
      const Node& item = above.items[i];
      if (is_replacement_mark(item)) continue;
      const std::string place = item_path(path, i);
      const std::optional<std::size_t> match = take_match(unmatched, below, item, item_shape, place);
      if (directs(item, "delete")) {
        if (match) removed.insert(*match);
        if (!match) complain_of_absent_item(below, item, place);
      } else if (match) {
        Node own_name = *below.items[*match].find("name");
        merge(below.items[*match], item, item_shape, place);
        if (!directs(item, "replace")) below.items[*match].set("name", std::move(own_name));
      } else {
        merge(below.items.emplace_back(), item, item_shape, place);
      }
    }
    erase_at(below.items, removed);
  }

  static std::string key_of(const Node& item, const Shape* item_shape) {
    return is_free_form(item_shape) ? item.text_of("name") : core::lower(item.text_of("name"));
  }

  std::optional<std::size_t> take_match(std::multimap<std::string, std::size_t>& unmatched, const Node& below,
                                        const Node& item, const Shape* item_shape, const std::string& path) {
    if (item.text_of("name").empty()) return std::nullopt;
    auto [match, last] = unmatched.equal_range(key_of(item, item_shape));
    if (has_qualified_names(item_shape)) {
      const auto agrees = [&](const auto& each) {
        return spend(1, item.position) && agrees_in_qualifiers(below.items[each.second], item);
      };
      if (std::count_if(match, last, agrees) > 1) {
        complain(item.position, path, fmt::format("several earlier items are named '{}'", item.text_of("name")),
                 "add the type and the parent of the item that you mean");
      }
      match = std::find_if(match, last, agrees);
    }
    return match == last ? std::nullopt : std::optional(unmatched.extract(match).mapped());
  }

  // A misspelt removal would otherwise leave in place what was meant to go.
  void complain_of_absent_key(const Node& below, const Entry& entry, const std::string& path) {
    if (!spend(below.entries.size(), entry.position)) return;
    std::vector<std::string> keys(below.entries.size());
    std::ranges::transform(below.entries, keys.begin(), &Entry::key);
    complain(entry.position, key_path(path, entry.key),
             fmt::format("the earlier files have no '{}' here to remove", entry.key),
             advice_on(entry.key, keys, "remove this line"));
  }

  void complain_of_absent_item(const Node& below, const Node& item, const std::string& path) {
    const std::string written = item.text_of("name");
    if (written.empty()) {
      complain(item.position, path, "the item to delete has no name",
               "write its name; a list whose items have no names is replaced as a whole, so write the items to keep");
    } else if (spend(below.items.size(), item.position)) {
      std::vector<std::string> names;
      names.reserve(below.items.size());
      for (const Node& each : below.items) names.push_back(each.text_of("name"));
      complain(item.find("name")->position, path, fmt::format("the earlier files have no '{}' here to delete", written),
               advice_on(written, names, "remove this item"));
    }
  }

  static std::string advice_on(std::string_view written, std::span<const std::string> known, const char* otherwise) {
    const auto meant = core::nearest(written, known);
    return meant && *meant != written ? fmt::format("did you mean '{}'?", *meant) : otherwise;
  }

  // Once for each place, though it may be laid over many clusters.
  void complain(core::Position position, const std::string& path, std::string message, std::string help,
                const char* rule = "overlay") {
    if (!told_.insert(position).second) return;
    if (diagnostics_.size() > most_findings) effort_ = most_effort + 1;
    diagnostics_.push_back(
        {.rule = rule, .position = position, .path = path, .message = std::move(message), .help = std::move(help)});
  }

  bool spend(std::size_t effort, core::Position position) {
    if (effort_ > most_effort) return false;
    effort_ += effort;
    if (effort_ <= most_effort) return true;
    told_.erase(position);
    complain(position, "",
             fmt::format("merging this file into the earlier files exceeds the limit of {} steps", most_effort), "",
             "file-limit");
    return false;
  }

  bool spend_on_copy(const Node& node) {
    return spend(effort_of(node), node.position) &&
           std::ranges::all_of(node.items, [&](const Node& item) { return spend_on_copy(item); }) &&
           std::ranges::all_of(node.entries, [&](const Entry& entry) {
             return spend(entry.key.size() / 64, entry.position) && spend_on_copy(entry.value);
           });
  }

  std::vector<core::Diagnostic> diagnostics_;
  std::set<core::Position> told_;
  std::size_t effort_ = 0;
};

}  // namespace

std::vector<core::Diagnostic> lay_over(std::vector<Node>& clusters, const std::vector<Node>& overlay) {
  return Merger().lay(clusters, overlay);
}

}  // namespace azkctl::config
