// Reads a part of a Kubernetes object as strictly as the API server does.
#pragma once

#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "base/yaml/node.h"
#include "fit/workload/pod.h"

namespace azkctl::workload {

// A place in a document, written or not. What is wrong there goes to the findings, and a fallback is returned, so
// that one reading finds every mistake. The document and the findings must outlive it.
class Reader {
 public:
  Reader(const yaml::Node& root, const std::string& file, std::vector<core::Diagnostic>& findings);

  // Whether it is written, and not null.
  explicit operator bool() const { return node_ != nullptr && node_->kind != yaml::Kind::Null; }

  Reader operator[](std::string_view key) const;
  std::vector<Reader> items() const;
  std::vector<Reader> entries() const;

  // These check it and return it. A shape is a row of shapes.yaml.
  Reader required() const;
  Reader shaped(std::string_view shape) const;

  std::string text(std::string_view fallback = {}) const;
  std::string word(std::initializer_list<std::string_view> words, std::string_view fallback = {}) const;
  int integer(int fallback, int least = 0, int most = std::numeric_limits<int>::max()) const;
  bool flag() const;
  std::vector<std::string> texts() const;
  Labels labels() const;
  Amounts amounts() const;

  // A scalar of any type as it is written, or "". It never complains.
  std::string_view written() const { return *this ? std::string_view(node_->text) : ""; }
  bool is_mapping() const { return *this && node_->kind == yaml::Kind::Mapping; }

  // Null if it is not written.
  const yaml::Node* node() const { return node_; }

  // Another tree, whose positions are in the same file.
  Reader beside(const yaml::Node& root) const { return {root, *file_, *findings_}; }

  std::string_view key() const { return key_; }
  const std::string& file() const { return *file_; }

  // A scalar's own, otherwise its key's. If it is not written, its nearest written parent's.
  core::Position position() const { return position_; }

  void refuse(std::string message, std::string help = {}) const;
  void warn(std::string rule, std::string message, std::string help = {}) const;

  // Names a feature that bears on scheduling, and what is assumed in its place.
  void not_modelled(std::string_view feature, std::string_view assumption) const;

 private:
  Reader child(const yaml::Node* node, std::string path, core::Position position) const;
  Reader child(const yaml::Entry& entry) const;
  std::string name() const;
  bool has_kind(yaml::Kind kind) const;
  void report(core::Severity severity, std::string rule, std::string message, std::string help) const;

  const yaml::Node* node_;
  const std::string* file_;
  std::vector<core::Diagnostic>* findings_;
  std::string path_;
  std::string_view key_;  // Of an entry that is written.
  core::Position position_;
  bool lacks_parent_ = false;  // A parent is missing or broken, so its own absence is not reported.
};

}  // namespace azkctl::workload
