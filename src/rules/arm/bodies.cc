// Checks `arm:` patches and the bodies of `resources` against Azure's types.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/core/azure_types.h"
#include "catalog/arm_types.h"
#include "config/arm_keys.h"
#include "rules/review.h"

namespace azkctl::rules {
namespace {

using catalog::ArmType;

// A place in a body.
struct Place {
  std::string path;
  std::string pointer;
  std::string name;
};

std::string_view noun_of(ArmType::Kind kind) {
  constexpr auto nouns =
      config::words("anything", "text", "true or false", "a number", "one word", "a list", "a mapping");
  return nouns.at(std::to_underlying(kind));
}

bool is_of_kind(const Json& value, ArmType::Kind kind) {
  using enum ArmType::Kind;
  return kind == Switch   ? value.is_boolean()
         : kind == Number ? value.is_number()
         : kind == List   ? value.is_array()
         : kind == Object ? value.is_object()
                          : value.is_string();
}

// The same value as the type that Azure wants, where that is all that is wrong.
Remedy use_retyped(const Place& place, const Json& value, ArmType::Kind kind) {
  if (kind == ArmType::Kind::Text && value.is_primitive()) return use(place.path, core::dump(core::dump(value)));
  const Json unquoted = core::parse_json(core::lower(core::text_at(value, ""))).value_or(Json());
  return unquoted.is_primitive() && is_of_kind(unquoted, kind) ? use(place.path, core::dump(unquoted)) : Remedy();
}

class BodyCheck {
 public:
  // `keys` is set for a patch on AKS.
  BodyCheck(Review& review, std::string path, bool is_patch, std::optional<config::ArmBody> keys = {})
      : review_(review),
        path_(std::move(path)),
        is_patch_(is_patch),
        keys_(keys),
        secrets_(review.cluster.source.secrets_at(path_)) {}

  // `version` is the one that the body is sent with.
  void run(const Json& body, const catalog::ResourceType& type, std::string_view version) {
    if (version != type.version)
      other_version_ =
          fmt::format("the body was checked against api-version {}, and the entry has {}", type.version, version);
    if (!review_.cluster.source.is_broken(path_)) check(body, type.body, {path_});
  }

 private:
  void report(const Place& place, std::string message, const std::vector<Remedy>& remedies,
              const char* rule = "arm-body") {
    --findings_left_;
    review_.add(other_version_.empty() ? rule : "other-version-body", place.path, std::move(message), remedies,
                other_version_);
  }

  const ArmType& type_of(int number) {
    const auto [known, is_new] = types_.try_emplace(number);
    if (is_new) known->second = catalog::arm_type(number);
    return known->second;
  }

  void check(const Json& value, int number, const Place& place) {
    const ArmType& type = type_of(number);
    const bool is_secret = secrets_.contains(place.pointer);
    const bool is_unfilled = is_secret && core::text_at(value, "").contains("${");
    if (value.is_null() || type.kind == ArmType::Kind::Any || is_unfilled || findings_left_ <= 0) return;
    if (!is_of_kind(value, type.kind)) {
      return report(place, fmt::format("{} must be {}", place.name, noun_of(type.kind)),
                    {is_secret ? Remedy() : use_retyped(place, value, type.kind),
                     advise(fmt::format("write {}", noun_of(type.kind)))});
    }
    if (type.kind == ArmType::Kind::Words) return check_word(value.get<std::string>(), type, place, is_secret);
    if (!value.is_object() && !is_secret && !suits_its_key(value, place)) return;
    if (value.is_number()) check_number(value.get<double>(), type, place);
    if (value.is_object()) check_properties(value, type, place);
    for (std::size_t i = 0; value.is_array() && i < value.size(); ++i)
      check(value[i], *type.element,
            {config::item_path(place.path, i), fmt::format("{}/{}", place.pointer, i), "each item of " + place.name});
  }

  // Whether the key can judge it: a value or a list of texts, and nothing that is filled in later or must not be shown.
  bool has_plain_form(const config::Shape& shape, const Json& value, const Place& place) const {
    if (!value.is_array()) return shape.judge && shape.noun != "a URL" && !core::text_at(value, "").starts_with("$id(");
    const auto inner = secrets_.lower_bound(place.pointer + "/");
    return shape.element && (inner == secrets_.end() || !inner->starts_with(place.pointer + "/")) &&
           std::ranges::all_of(value, [&](const Json& item) {
             const std::string text = core::text_at(item, "");  // Azure takes an address for a range.
             return !text.empty() && !core::parse_ipv4(text) && has_plain_form(*shape.element, item, place);
           });
  }

  // Our keys know bounds and forms that Azure's types do not. To Azure, an empty text or a 0 may mean its default.
  bool suits_its_key(const Json& value, const Place& place) {
    const config::ArmKey* key = keys_ ? config::key_at(*keys_, place.pointer) : nullptr;
    const bool is_default =
        value.is_string() ? core::text_at(value, "").empty() : value == 0 && place.name == "osDiskSizeGB";
    if (key == nullptr || is_default || !has_plain_form(*key->key->shape, value, place)) return true;
    const Result<Json> read = key->from_arm(value);
    if (read) return true;
    const config::Shape& shape = *key->key->shape;
    if (value.is_number_integer() && shape.least) {
      report(place,
             fmt::format("{} must be {} to {}, not {}", place.name, *shape.least, *shape.most, core::dump(value)),
             {use(place.path, std::clamp<std::int64_t>(value, *shape.least, *shape.most))}, "arm-bounds");
    } else {
      report(place, read.error().message,
             {advise(read.error().help.empty() ? "correct the value" : read.error().help)});
    }
    return false;
  }

  void check_number(double value, const ArmType& type, const Place& place) {
    const bool is_low = type.least && value < static_cast<double>(*type.least);
    if (!is_low && (!type.most || value <= static_cast<double>(*type.most))) return;
    const std::int64_t bound = is_low ? *type.least : *type.most;
    report(place, fmt::format("{} must be at {} {}", place.name, is_low ? "least" : "most", bound),
           {use(place.path, bound)}, "arm-bounds");
  }

  void check_word(const std::string& word, const ArmType& type, const Place& place, bool is_secret) {
    if (word.empty() || std::ranges::any_of(type.words, std::bind_front(core::equals_ignoring_case, word))) return;
    const std::vector<std::string> words(type.words.begin(), type.words.end());
    const std::optional<std::string> meant = is_secret ? std::nullopt : core::nearest(word, words);
    report(place,
           fmt::format("{} is none of {}", is_secret ? place.name : fmt::format("'{:.80}'", core::printable(word)),
                       fmt::join(words, ", ")),
           {meant ? use(place.path, *meant) : advise("use one of those values")});
  }

  void check_properties(const Json& value, const ArmType& type, const Place& outer) {
    for (const auto& [name, inner] : value.items()) {
      if (findings_left_ <= 0 || name.size() > config::longest_value) return;
      // Azure takes a name in any letter case, but a patch is compared with its replies.
      const auto known = std::ranges::find_if(type.properties, [&](const ArmType::Property& each) {
        return is_patch_ ? each.name == name : core::equals_ignoring_case(each.name, name);
      });
      const Place place{config::key_path(outer.path, name), core::child_pointer(outer.pointer, name),
                        core::printable(name)};
      if (known == type.properties.end() && !type.element) {
        report(place, fmt::format("Azure has no field '{:.80}' here", place.name),
               {advise(guess(name, type)), drop(place.path)});
      } else if (const std::optional<int> number = known != type.properties.end() ? known->type : type.element) {
        check(inner, *number, place);
      } else if (is_patch_ && !inner.is_null()) {
        report(place, fmt::format("only Azure sets {}", place.name), {drop(place.path)});
      }
    }
  }

  // Empty if there is no telling.
  std::string guess(const std::string& name, const ArmType& type) {
    std::vector<std::string> names;
    for (const ArmType::Property& property : type.properties) {
      if (property.type) names.emplace_back(property.name);
    }
    if (const std::optional<std::string> meant = core::nearest(name, names)) return fmt::format("write {}", *meant);
    for (const ArmType::Property& property : type.properties) {
      if (property.type && std::ranges::contains(type_of(*property.type).properties, name, &ArmType::Property::name))
        return fmt::format("move the field under {}", property.name);
    }
    const auto holds_it = [&](const std::string& each) {
      return name.size() > 3 && core::contains_ignoring_case(each, name);
    };
    if (const auto longer = std::ranges::find_if(names, holds_it); longer != names.end())
      return fmt::format("write {}", *longer);
    constexpr std::size_t few = 12;
    return names.size() <= few && !names.empty() ? fmt::format("write one of {}", fmt::join(names, ", ")) : "";
  }

  Review& review_;
  std::string path_;
  bool is_patch_;
  std::optional<config::ArmBody> keys_;
  std::set<std::string> secrets_;
  std::string other_version_;  // The note for each finding, if the table has another version than the body.
  std::map<int, ArmType> types_;
  int findings_left_ = 100;  // With more, it is not a body of this type at all.
};

void check_patch_body(Review& review, const Json& patch, const std::string& path, std::string_view type_name,
                      std::optional<config::ArmBody> keys) {
  if (patch.empty()) return;
  const catalog::ResourceType type = *catalog::resource_type(type_name);
  BodyCheck(review, path, true, keys).run(patch, type, type.version);
}

void check_entry_body(Review& review, const config::ArmResource& entry, const std::string& path) {
  if (entry.body->empty() || !review.is_sound(path)) return;
  if (const std::optional<catalog::ResourceType> type = catalog::resource_type(entry.type))
    return BodyCheck(review, path + ".body", false).run(*entry.body, *type, entry.api_version);
  review.add("unknown-type", path + ".type",
             fmt::format("not checked: this release does not know the body of {}", entry.type), {});
}

}  // namespace

void check_bodies(Review& review) {
  const config::Cluster& cluster = review.cluster;
  check_patch_body(review, *cluster.control_plane.aks.arm, std::string(config::cluster_patch_path),
                   types::managed_cluster, config::ArmBody::Cluster);
  for (const Machines& each : review.machines) {
    if (review.on_aks) {
      check_patch_body(review, *each.arm, each.at("arm"), types::agent_pool, config::ArmBody::Pool);
    } else {
      check_patch_body(review, *each.arm, each.at("arm"),
                       each.compute == config::Compute::AvailabilitySet ? types::vm : types::scale_set, {});
    }
  }
  for (std::size_t i = 0; i < cluster.resources.size(); ++i)
    check_entry_body(review, cluster.resources[i], config::item_path("spec.resources", i));
}

}  // namespace azkctl::rules
