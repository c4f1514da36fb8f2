#include "base/yaml/convert.h"

#include <charconv>
#include <cmath>

#include <nlohmann/json.hpp>
#include <yaml.h>

#include "base/core/text.h"

namespace azkctl::yaml {
namespace {

std::optional<std::int64_t> integer_in_any_base(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const int base = text.starts_with("0x") ? 16 : text.starts_with("0b") ? 2 : text.starts_with('0') ? 8 : 10;
  if (base == 16 || base == 2 || text.starts_with("0o")) text.remove_prefix(2);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc{} || end != text.end() || value < 0) return std::nullopt;
  return negative ? -value : value;
}

Json typed(const std::string& plain) {
  if (const auto flag = parse_boolean(plain)) return *flag;
  if (plain == "y" || plain == "Y" || plain == "n" || plain == "N") return core::lower(plain) == "y";
  std::string digits = plain;
  if (!digits.starts_with('_')) std::erase(digits, '_');
  if (const auto integer = integer_in_any_base(digits)) return *integer;
  if (const auto number = core::parse_number(digits)) return *number;
  return plain;
}

class Emitter {
 public:
  Emitter() {
    yaml_emitter_initialize(&emitter_);
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, -1);
    yaml_emitter_set_output(&emitter_, append, &text_);
  }
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;
  ~Emitter() { yaml_emitter_delete(&emitter_); }

  std::string document(const Node& root) {
    send(yaml_stream_start_event_initialize, YAML_UTF8_ENCODING);
    send(yaml_document_start_event_initialize, nullptr, nullptr, nullptr, 1);
    write(root);
    send(yaml_document_end_event_initialize, 1);
    send(yaml_stream_end_event_initialize);
    return std::move(text_);
  }

 private:
  static int append(void* text, unsigned char* bytes, std::size_t size) {
    static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), size);
    return 1;
  }

  // The emitter takes over the event.
  void send(auto initialize, auto... arguments) {
    yaml_event_t event;
    if (initialize(&event, arguments...) != 0) yaml_emitter_emit(&emitter_, &event);
  }

  void write_scalar(const std::string& text, bool is_text) {
    const bool misread = is_text && (text.empty() || text == "~" || text == "<<" || core::lower(text) == "null" ||
                                     !typed(text).is_string());
    const auto style = text.contains('\n') ? YAML_LITERAL_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE;
    send(yaml_scalar_event_initialize, nullptr, nullptr, reinterpret_cast<const yaml_char_t*>(text.c_str()),
         static_cast<int>(text.size()), 1, 1, misread ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : style);
  }

  void write(const Node& node) {
    switch (node.kind) {
      case Kind::Null: write_scalar("null", false); break;
      case Kind::Scalar: write_scalar(node.text, node.quoted); break;
      case Kind::Sequence:
        send(yaml_sequence_start_event_initialize, nullptr, nullptr, 1, YAML_BLOCK_SEQUENCE_STYLE);
        for (const Node& item : node.items) write(item);
        send(yaml_sequence_end_event_initialize);
        break;
      case Kind::Mapping:
        send(yaml_mapping_start_event_initialize, nullptr, nullptr, 1, YAML_BLOCK_MAPPING_STYLE);
        for (const Entry& entry : node.entries) {
          write_scalar(entry.key, true);
          write(entry.value);
        }
        send(yaml_mapping_end_event_initialize);
        break;
    }
  }

  yaml_emitter_t emitter_{};
  std::string text_;
};

}  // namespace

std::optional<bool> parse_boolean(std::string_view text) {
  constexpr std::size_t longest = 5;
  const std::string word = core::lower(text.substr(0, longest + 1));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

Json to_json(const Node& node) {
  if (node.kind == Kind::Null) return nullptr;
  if (node.kind == Kind::Scalar) return node.quoted ? Json(node.text) : typed(node.text);
  Json result = node.kind == Kind::Sequence ? Json::array() : Json::object();
  for (const Node& item : node.items) result.push_back(to_json(item));
  for (const Entry& entry : node.entries) result[entry.key] = to_json(entry.value);
  return result;
}

Node from_json(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_string()) return text_node(value.get<std::string>());
  if (value.is_primitive()) return {.kind = Kind::Scalar, .text = core::dump(value)};
  Node node{.kind = value.is_array() ? Kind::Sequence : Kind::Mapping};
  for (const auto& [key, item] : value.items()) {
    if (value.is_array()) {
      node.items.push_back(from_json(item));
    } else {
      node.entries.push_back({.key = key, .value = from_json(item)});
    }
  }
  return node;
}

bool is_text(const Node& node) { return node.kind == Kind::Scalar && (node.quoted || typed(node.text).is_string()); }

std::optional<std::int64_t> integer_of(const Node& node) {
  constexpr double most_exact = 1e15;
  if (node.kind != Kind::Scalar || node.quoted) return std::nullopt;
  const Json value = typed(node.text);
  if (value.is_number_integer()) return value.get<std::int64_t>();
  if (!value.is_number_float()) return std::nullopt;
  const auto number = value.get<double>();
  return std::abs(number) < most_exact && number == std::trunc(number) ? std::optional(std::llround(number))
                                                                       : std::nullopt;
}

std::string emit(const Node& node) { return Emitter().document(node); }

}  // namespace azkctl::yaml
