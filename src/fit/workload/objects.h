// The objects that bear on scheduling, picked out of the documents.
#pragma once

#include <span>
#include <tuple>

#include "fit/workload/document.h"
#include "fit/workload/reader.h"

namespace azkctl::workload {

struct Object {
  std::string kind;
  std::string namespace_name;  // Empty if the kind has no namespace.
  std::string name;
  Reader field;
};

class Objects {
 public:
  // Opens Lists, and passes over other kinds. Of two with one name the last counts, as when they are applied.
  Objects(std::span<const Document> documents, const std::string& default_namespace,
          std::vector<core::Diagnostic>& findings);

  // In the order of the documents.
  const std::vector<Object>& all() const { return objects_; }

  // By name.
  std::vector<const Object*> of_kind(const std::string& kind, const std::string& namespace_name = {}) const;

  // Null if there is none.
  const Object* find(const std::string& kind, const std::string& namespace_name, const std::string& name) const;

 private:
  void take(const Reader& field, std::string_view implied_kind, std::string_view implied_version);
  void add(Object object);

  std::string default_namespace_;
  std::vector<Object> objects_;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> index_;
};

struct Owner {
  std::string kind;  // Empty: there is none.
  std::string name;
};
Owner controller_of(const Object& object);

// Whether its controller is among the objects, or that controller's own.
bool has_listed_owner(const Object& object, const Objects& objects);

// A pod or a Job that needs no node any more.
bool has_ended(const Object& object);

}  // namespace azkctl::workload
