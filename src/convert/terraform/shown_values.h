// The values in the output of `terraform show -json`. Its `configuration` tells what an unknown one refers to.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "terraform/hcl/value.h"

namespace azkctl::convert {

// One value, and what the output's parallel trees say at the same place.
struct ShownTrees {
  const Json& value;
  const Json& sensitive;
  const Json& unknown;
};

class ShownValues {
 public:
  explicit ShownValues(core::Document configuration);

  // Of the resource or the variable at that address. Fails once all that it has made is too heavy.
  Result<hcl::Value> arguments_of(const std::string& address, const ShownTrees& trees);

  // In the configuration's `provider_config`. Empty if it does not say.
  std::string provider_key_of(const std::string& address);

 private:
  // One instance of a module.
  struct Frame {
    const Json* module = nullptr;
    std::string prefix;
    const Frame* caller = nullptr;
    const Json* call = nullptr;
  };

  // Where an expression is written.
  struct Scope {
    const Frame& frame;
    const Json& block;  // The resource or the module call.
    int hops = 0;
  };

  Scope scope_of(std::string_view address);
  const Frame& frame_within(const Frame& outer, std::string_view name);
  const Json& block_of(const Frame& frame, std::string_view name);

  hcl::Value value_of(const ShownTrees& trees, const Json& expression, const std::string& address, const Scope& scope);

  // Null if all that it refers to is known. Then it has yielded null, and the provider fills in the value.
  hcl::Value referent_of(const Json& expression, const Scope& scope);
  hcl::Value follow(const std::string& reference, const Scope& scope);

  bool spend(std::size_t bytes);

  core::Document configuration_;
  std::map<std::string, Frame> frames_;                                            // By prefix.
  std::map<const Json*, std::map<std::string, const Json*, std::less<>>> blocks_;  // By module and name.
  std::size_t spent_ = 0;
};

}  // namespace azkctl::convert
