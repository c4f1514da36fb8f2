#include "base/yaml/parse.h"

#include <map>
#include <optional>
#include <unordered_map>

#include <fmt/format.h>
#include <yaml.h>

#include "base/core/result.h"
#include "base/yaml/syntax_error.h"

namespace azkctl::yaml {
namespace {

using Outcome = std::expected<void, core::Diagnostic>;

constexpr std::size_t most_repeated_keys = 1000;  // Each takes a search of its mapping.

std::string_view view_of(const yaml_char_t* text) { return text != nullptr ? reinterpret_cast<const char*>(text) : ""; }

core::Position position_of(const yaml_mark_t& start, const yaml_mark_t& end) {
  const auto length = start.line == end.line && end.column > start.column ? end.column - start.column : 1;
  return {static_cast<int>(start.line) + 1, static_cast<int>(start.column) + 1, static_cast<int>(length)};
}

std::unexpected<core::Diagnostic> refuse(std::string rule, core::Position position, std::string message,
                                         std::string help = {}) {
  return std::unexpected(core::Diagnostic{
      .rule = std::move(rule), .position = position, .message = std::move(message), .help = std::move(help)});
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text.empty() ? "" : text) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text_.begin()), text_.size());
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  // The event is valid until the next call.
  std::expected<const yaml_event_t*, core::Diagnostic> next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return &event_;
    if (parser_.error == YAML_READER_ERROR) return std::unexpected(explain_bad_byte(text_, parser_.problem_offset));
    return std::unexpected(
        explain_syntax_error(text_, {.problem = parser_.problem != nullptr ? parser_.problem : "out of memory",
                                     .position = position_of(parser_.problem_mark, parser_.problem_mark),
                                     .context = parser_.context != nullptr ? parser_.context : "",
                                     .context_position = position_of(parser_.context_mark, parser_.context_mark)}));
  }

 private:
  std::string_view text_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

// What a node weighs once its aliases are expanded.
struct Weight {
  std::size_t nodes = 0;
  std::size_t text = 0;
  int depth = 0;
};

Weight weight_of(const Node& node) {
  Weight total{.nodes = 1, .text = node.text.size()};
  const auto add = [&](const Node& child) {
    const Weight weight = weight_of(child);
    total = {total.nodes + weight.nodes, total.text + weight.text, std::max(total.depth, weight.depth + 1)};
  };
  for (const Node& item : node.items) add(item);
  for (const Entry& entry : node.entries) {
    add(entry.value);
    total.text += entry.key.size();
  }
  return total;
}

// Builds trees from events with a stack of its own, so that the file does not choose the depth of ours.
class TreeBuilder {
 public:
  explicit TreeBuilder(ParseOptions options) : options_(options) {}

  Outcome take(const yaml_event_t& event) {
    const core::Position position = position_of(event.start_mark, event.end_mark);
    switch (event.type) {
      case YAML_SCALAR_EVENT: return take_scalar(event, position);
      case YAML_ALIAS_EVENT: return take_alias(std::string(view_of(event.data.alias.anchor)), position);
      case YAML_SEQUENCE_START_EVENT: return open(Kind::Sequence, view_of(event.data.sequence_start.anchor), position);
      case YAML_MAPPING_START_EVENT: return open(Kind::Mapping, view_of(event.data.mapping_start.anchor), position);
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT: return close(position);
      case YAML_DOCUMENT_END_EVENT: anchors_.clear(); return {};
      default: return {};
    }
  }

  std::vector<Node> documents() && { return std::move(documents_); }

 private:
  struct Frame {
    Node node;
    std::string anchor;
    std::optional<Node> key;  // Waits for its value.
    std::unordered_map<std::string, int> line_of_key;
    std::vector<Node> merged;
  };

  Outcome take_scalar(const yaml_event_t& event, core::Position position) {
    const auto& scalar = event.data.scalar;
    const std::string_view tag = view_of(scalar.tag);
    if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:")) {
      return refuse("yaml-syntax", position, "this YAML tag is not supported", "quote a value that starts with '!'");
    }
    Node node{.kind = Kind::Scalar,
              .quoted = tag.empty() ? scalar.style != YAML_PLAIN_SCALAR_STYLE : tag == "!" || tag.ends_with(":str"),
              .position = position,
              .text = std::string(reinterpret_cast<const char*>(scalar.value), scalar.length)};
    const std::string_view text = node.text;
    if (!node.quoted && (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL"))
      node.kind = Kind::Null;
    TRY(spend({.nodes = 1, .text = text.size()}, position));
    return attach(std::move(node), view_of(scalar.anchor));
  }

  Outcome take_alias(const std::string& anchor, core::Position position) {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      return refuse("yaml-syntax", position, "this alias has no anchor that is defined before it",
                    "define the anchor earlier with '&', outside this value, or quote a value that starts with '*'");
    }
    TRY(spend(weight_of(found->second), position));
    return attach(found->second, {});
  }

  Outcome open(Kind kind, std::string_view anchor, core::Position position) {
    TRY(spend({.nodes = 1, .depth = 1}, position));
    open_.push_back({.node = {.kind = kind, .position = position}, .anchor = std::string(anchor)});
    return {};
  }

  Outcome close(core::Position end) {
    Frame frame = std::move(open_.back());
    open_.pop_back();
    core::Position& position = frame.node.position;
    if (end.line == position.line) position.length = end.column - position.column + 1;
    // Written keys win over merged ones, and earlier merged ones over later.
    for (Node& source : frame.merged) {
      for (Entry& entry : source.entries) {
        if (frame.line_of_key.emplace(entry.key, 0).second) frame.node.entries.push_back(std::move(entry));
      }
    }
    return attach(std::move(frame.node), frame.anchor);
  }

  Outcome attach(Node node, std::string_view anchor) {
    if (!anchor.empty()) {
      Weight copy = weight_of(node);
      copy.depth = 0;
      TRY(spend(copy, node.position));
      anchors_.insert_or_assign(std::string(anchor), node);
    }
    if (open_.empty()) {
      if (node.kind != Kind::Null) documents_.push_back(std::move(node));
    } else if (Frame& parent = open_.back(); parent.node.kind == Kind::Sequence) {
      parent.node.items.push_back(std::move(node));
    } else if (parent.key) {
      return add_entry(parent, *std::exchange(parent.key, std::nullopt), std::move(node));
    } else if (node.kind == Kind::Mapping || node.kind == Kind::Sequence) {
      return refuse("yaml-syntax", node.position, "a key must be plain text",
                    "if this is a template's {{ placeholder }}, render the template first");
    } else {
      parent.key = std::move(node);
    }
    return {};
  }

  Outcome add_entry(Frame& mapping, Node key, Node value) const {
    if (key.text == "<<" && !key.quoted) {
      if (value.kind != Kind::Sequence) value = {.items = {value}};
      for (Node& source : value.items) {
        if (source.kind != Kind::Mapping) return refuse("yaml-syntax", key.position, "'<<' merges only mappings");
        mapping.merged.push_back(std::move(source));
      }
      return {};
    }
    const auto [first, fresh] = mapping.line_of_key.emplace(key.text, key.position.line);
    if (!fresh) {
      auto repeat = refuse(
          "duplicate-key", key.position, fmt::format("the key '{}' is already set on line {}", key.text, first->second),
          "keep one of the two; if this starts a new list item it needs a '-', and a new document needs '---'");
      if (options_.repeated_keys == nullptr || options_.repeated_keys->size() >= most_repeated_keys) return repeat;
      options_.repeated_keys->push_back(std::move(repeat).error());
      mapping.node.erase(key.text);
    }
    if (value.kind == Kind::Null && value.text.empty()) value.position = key.position;
    mapping.node.entries.push_back({.key = std::move(key.text), .position = key.position, .value = std::move(value)});
    return {};
  }

  Outcome spend(Weight weight, core::Position position) {
    spent_.nodes += weight.nodes;
    spent_.text += weight.text;
    if (std::ssize(open_) + weight.depth > deepest_nesting) {
      return refuse("file-limit", position,
                    fmt::format("the file is nested deeper than the limit of {}", deepest_nesting));
    }
    if (spent_.nodes > most_nodes * options_.times || spent_.text > most_text * options_.times) {
      return refuse("file-limit", position,
                    fmt::format("with its aliases expanded, the file exceeds the limit of {} values or {} MiB",
                                most_nodes * options_.times, (most_text * options_.times) >> 20U));
    }
    return {};
  }

  ParseOptions options_;
  std::vector<Frame> open_;
  std::map<std::string, Node> anchors_;
  std::vector<Node> documents_;
  Weight spent_;
};

std::expected<std::vector<Node>, core::Diagnostic> build_trees(std::string_view text, ParseOptions options) {
  Parser parser(text);
  TreeBuilder builder(options);
  while (true) {
    const yaml_event_t* event = TRY(parser.next());
    if (event->type == YAML_STREAM_END_EVENT) return std::move(builder).documents();
    TRY(builder.take(*event));
  }
}

}  // namespace

std::expected<std::vector<Node>, core::Diagnostic> parse(std::string_view text, const std::string& file,
                                                         ParseOptions options) {
  auto documents = build_trees(text, options);
  if (!documents) documents.error().file = file;
  return documents;
}

}  // namespace azkctl::yaml
