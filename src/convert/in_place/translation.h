// Tells a drafted cluster's findings at the user's own lines, and in the user's own words.
#pragma once

#include <memory>

#include "config/source.h"
#include "convert/in_place/lines.h"
#include "convert/in_place/locate.h"

namespace azkctl::convert {

// What the clusters of one configuration share.
struct Surroundings {
  std::shared_ptr<const Configuration> configuration;
  Lines lines;
};

class ClusterTranslation final : public config::Translation {
 public:
  ClusterTranslation(std::shared_ptr<const Surroundings> surroundings, DraftedCluster cluster)
      : surroundings_(std::move(surroundings)), cluster_(std::move(cluster)) {}

  bool excuses(std::string_view rule, std::string_view path) const override;
  void translate(core::Diagnostic& finding) const override;
  std::string words(std::string_view text) const override;
  std::string address_of(std::string_view path) const override;

 private:
  Located at(std::string_view path) const { return locate(cluster_, path, surroundings_->configuration->files.get()); }
  std::vector<core::Fix> translated(const std::vector<core::Fix>& fixes) const;

  std::shared_ptr<const Surroundings> surroundings_;
  DraftedCluster cluster_;
};

}  // namespace azkctl::convert
