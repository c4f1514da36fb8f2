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
  std::string group;  // Of a custom kind.
  bool is_fallback = false;
};

class Objects {
 public:
  // Opens Lists. Of two with one name the last counts, as when they are applied.
  Objects(std::span<const Document> documents, const std::string& default_namespace,
          std::vector<core::Diagnostic>& findings);

  // Those of Kubernetes' own kinds, in the order of the documents.
  const std::vector<Object>& all() const { return objects_; }

  // Those of other groups, unchecked. Each is taken to have a namespace.
  const std::vector<Object>& custom() const { return custom_; }

  // Sorted by name.
  std::vector<const Object*> of_kind(const std::string& kind, const std::string& namespace_name = {}) const;

  // Null if there is none.
  const Object* find(const std::string& kind, const std::string& namespace_name, const std::string& name) const;
  const Object* find_custom(const std::string& group, const std::string& kind, const std::string& namespace_name,
                            const std::string& name) const;

 private:
  void take(const Reader& field, const Document& document, std::string_view implied_kind,
            std::string_view implied_version);
  void take_custom(const Reader& field, const Document& document, const std::string& kind, std::string_view version);
  const std::string& namespace_of(const Document& document) const;
  void add(Object object);

  std::string default_namespace_;
  std::vector<Object> objects_;
  std::vector<Object> custom_;

  // By kind, namespace and name. A custom kind is GROUP/KIND.
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> index_;
};

// Whether it is a pod, or named as Kubernetes' controllers of pods are.
bool makes_pods(std::string_view kind);

struct Owner {
  std::string kind;  // Empty: there is none.
  std::string name;
};
Owner controller_of(const Object& object);

// Whether its controller, or that controller's controller, is among the objects.
bool has_listed_owner(const Object& object, const Objects& objects);

// A pod or a Job that needs no node any more.
bool has_ended(const Object& object);

}  // namespace azkctl::workload
