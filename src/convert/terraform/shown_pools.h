// Which cluster a pool is in, where a plan does not say.
#pragma once

#include "convert/terraform/shown.h"

namespace azkctl::convert {

// A plan tells neither what a local value holds, nor to which instance of a `for_each` a reference leads. If the id of
// a pool's cluster is unknown in such a way, this makes it a reference to the new cluster that is most likely meant.
void reconnect_pools(Shown& plan);

}  // namespace azkctl::convert
