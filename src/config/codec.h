// The parts from which format.cc builds the field table. A codec is a shape, and the way to read a value of it.
#pragma once

#include <functional>
#include <map>
#include <span>

#include "base/core/result.h"
#include "base/yaml/node.h"
#include "config/shape.h"
#include "config/source.h"

namespace azkctl::config {

// What the reading of one document gathers.
struct Reading {
  Plane plane = Plane::Aks;
  Source source;
  std::vector<core::Diagnostic>& diagnostics;  // Of the whole file.

  bool is_full() const { return diagnostics.size() > most_findings; }
};

// One written value.
struct Cursor {
  const yaml::Node& node;
  std::string path;
  Reading& reading;

  Cursor enter(const yaml::Entry& entry) const;
  Cursor enter(std::size_t index) const;

  // Reports, and marks the value broken.
  void reject(std::string rule, std::string message, std::string help = {}) const;

  // Rejects a plain scalar that opens with a typographic quote, or is still to be filled in.
  bool is_as_meant() const;

  // Rejects a node of another kind than the shape's.
  bool fits(const Shape& shape) const;
};

// `read` leaves its target alone and returns false if the value is unusable as a whole.
template <typename Value>
struct Codec {
  std::shared_ptr<const Shape> shape;
  std::function<bool(const Cursor&, Value&)> read;
};

std::shared_ptr<const Shape> share(Shape shape);

template <typename Value>
Codec<Value> scalar(Shape form, std::function<Result<Value>(std::string_view)> parse) {
  const auto shape = share(std::move(form));
  return {shape, [shape, parse = std::move(parse)](const Cursor& cursor, Value& target) {
            if (!cursor.fits(*shape)) return false;
            Result<Value> value = parse(cursor.node.text);
            if (!value) {
              cursor.reject("bad-value", value.error().message, value.error().help);
              return false;
            }
            target = *std::move(value);
            return true;
          }};
}

// The index of the word, in any letter case.
Result<std::size_t> parse_choice(std::string_view text, std::span<const std::string_view> words);

template <Choice Enum>
Result<Enum> parse_choice(std::string_view text) {
  return static_cast<Enum>(TRY(parse_choice(text, spellings(Enum{}))));
}

template <Choice Enum>
Codec<Enum> choice() {
  const auto words = spellings(Enum{});
  return scalar<Enum>({.kind = Shape::Kind::Choice, .noun = "one word", .choices = {words.begin(), words.end()}},
                      parse_choice<Enum>);
}

// A broken item keeps its place, so that indexes match the file's.
template <typename Item>
Codec<std::vector<Item>> list(const Codec<Item>& item) {
  const auto shape = share({.kind = Shape::Kind::List, .noun = "a list", .element = item.shape});
  return {shape, [shape, read = item.read](const Cursor& cursor, std::vector<Item>& target) {
            if (!cursor.fits(*shape)) return false;
            target.resize(cursor.node.items.size());
            for (std::size_t i = 0; i < target.size(); ++i) read(cursor.enter(i), target[i]);
            return true;
          }};
}

template <typename Item>
Codec<std::map<std::string, Item>> map(const Codec<Item>& item) {
  const auto shape = share({.kind = Shape::Kind::Map, .noun = "a mapping", .element = item.shape});
  return {shape, [shape, read = item.read](const Cursor& cursor, std::map<std::string, Item>& target) {
            if (!cursor.fits(*shape)) return false;
            for (const yaml::Entry& entry : cursor.node.entries) read(cursor.enter(entry), target[entry.key]);
            return true;
          }};
}

// A row of the table: a field, and where its value goes.
template <typename Owner>
struct Row {
  Key field;
  std::function<void(const Cursor&, Owner&)> read;
};

template <typename Owner, typename Value>
Row<Owner> row(std::string key, Value Owner::* member, const Codec<Value>& codec, About about) {
  return {{std::move(key), codec.shape, std::move(about)},
          [member, read = codec.read](const Cursor& cursor, Owner& owner) {
            if (cursor.node.kind != yaml::Kind::Null) read(cursor, owner.*member);
          }};
}

// A key without a value counts as omitted. But where a mapping's mere presence says something, as `spot`'s does,
// that would be a guess, so it is rejected.
template <typename Owner, typename Value>
Row<Owner> row(std::string key, std::optional<Value> Owner::* member, const Codec<Value>& codec, About about) {
  const bool is_mapping = codec.shape->kind == Shape::Kind::Object;
  return {{std::move(key), codec.shape, std::move(about)},
          [member, is_mapping, read = codec.read](const Cursor& cursor, Owner& owner) {
            Value value{};
            if ((cursor.node.kind != yaml::Kind::Null || is_mapping) && read(cursor, value))
              owner.*member = std::move(value);
          }};
}

// A row whose mapping fills more of the same owner.
template <typename Owner>
Row<Owner> section(std::string key, const Codec<Owner>& codec, About about) {
  return {{std::move(key), codec.shape, std::move(about)}, codec.read};
}

// Calls `read` with each known field's index, and reports unknown, missing and inapplicable keys.
bool read_fields(const Cursor& cursor, const Shape& shape, const std::function<void(std::size_t, const Cursor&)>& read);

template <typename Owner>
Codec<Owner> object(std::vector<Row<Owner>> rows) {
  Shape form{.kind = Shape::Kind::Object, .noun = "a mapping"};
  const auto readers = std::make_shared<std::vector<decltype(Row<Owner>::read)>>();
  for (Row<Owner>& each : rows) {
    form.fields.push_back(std::move(each.field));
    readers->push_back(std::move(each.read));
  }
  const auto shape = share(std::move(form));
  return {shape, [shape, readers](const Cursor& cursor, Owner& owner) {
            return read_fields(cursor, *shape,
                               [&](std::size_t index, const Cursor& value) { (*readers)[index](value, owner); });
          }};
}

}  // namespace azkctl::config
