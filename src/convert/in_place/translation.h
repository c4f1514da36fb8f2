// Tells a drafted cluster's findings at the user's own lines, and in the user's own words.
#pragma once

#include <memory>

#include "config/source.h"
#include "convert/in_place/lines.h"
#include "convert/in_place/locate.h"

namespace azkctl::convert {

// What the clusters of one configuration share.
struct TranslationContext {
  std::shared_ptr<const Configuration> configuration;
  Lines lines;
};

class ClusterTranslation final : public config::Translation {
 public:
  ClusterTranslation(std::shared_ptr<const TranslationContext> context, DraftedCluster cluster)
      : context_(std::move(context)), cluster_(std::move(cluster)) {}

  bool excuses(std::string_view rule, std::string_view path) const override;
  void translate(core::Diagnostic& finding) const override;
  std::string words(std::string_view text) const override;
  std::string address_of(std::string_view path) const override;

 private:
  Located at(std::string_view path) const { return locate(cluster_, path, context_->configuration->files.get()); }
  std::vector<core::Fix> translated(const std::vector<core::Fix>& fixes) const;

  std::shared_ptr<const TranslationContext> context_;
  DraftedCluster cluster_;
};

}  // namespace azkctl::convert
