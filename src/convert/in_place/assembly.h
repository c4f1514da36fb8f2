// Drafts, decoded into the clusters of an `InPlace`.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "convert/in_place/in_place.h"
#include "convert/in_place/translation.h"

namespace azkctl::convert {

// `unread` lists further paths that count as unknown, though the draft has no gap there.
void add_cluster(InPlace& into, const std::shared_ptr<const TranslationContext>& context, DraftedCluster drafted,
                 const std::vector<std::string>& unread = {});

}  // namespace azkctl::convert
