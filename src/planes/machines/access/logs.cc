// A machine's logs, through Azure's agent. That needs neither SSH nor Kubernetes, nor a machine that has joined.

#include <fmt/format.h>
#include <zlib.h>

#include "base/core/late_library.h"
#include "base/pki/digest.h"
#include "planes/machines/groups.h"
#include "planes/machines/plane.h"

#define ZLIB(name) LATE_FUNCTION("libz.so.1", name)

namespace azkctl::planes {
namespace {

constexpr std::size_t longest_log = 1U << 20U;  // logs.sh prints no more.

std::optional<std::string> unzipped(std::string packed) {
  constexpr int gzip_format = MAX_WBITS + 16;
  std::string text(longest_log, '\0');
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(packed.data()),
                  .avail_in = static_cast<uInt>(packed.size()),
                  .next_out = reinterpret_cast<Bytef*>(text.data()),
                  .avail_out = longest_log};
  const bool is_whole = ZLIB(inflateInit2_)(&stream, gzip_format, ZLIB_VERSION, sizeof stream) == Z_OK &&
                        ZLIB(inflate)(&stream, Z_FINISH) == Z_STREAM_END;
  text.resize(stream.total_out);
  ZLIB(inflateEnd)(&stream);
  return is_whole ? std::optional(std::move(text)) : std::nullopt;
}

Result<Machine> machine_named(const engine::State& state, const blueprint::Site& site, const std::string& name) {
  std::vector<std::string> hosts;
  for (const LiveGroup& group : live_groups(state, site)) {
    for (const Machine& machine : machines_in(state, group.id)) {
      if (machine.host == core::lower(name) || core::equals_ignoring_case(machine.id.name(), name)) return machine;
      hosts.push_back(machine.host);
    }
  }
  if (hosts.empty()) return fail(fmt::format("the cluster {} has no machines", site.cluster.name));
  return fail(fmt::format("the cluster {} has no node '{}'", site.cluster.name, core::printable(name)),
              hosts.size() > 10 ? "`azkctl status` lists the nodes" : "its nodes are " + core::join(hosts, ", "));
}

}  // namespace

Result<std::string> MachinePlane::read_log(const Session& session, const Target& target, const std::string& node,
                                           const std::string& log) const {
  const Machine machine = TRY(machine_named(TRY(read(session, target)), target.site(), node));
  const core::Secret key(pki::random_bytes(pki::key_bytes));
  const std::string output = TRY(run_script(session, machine, bootstrap::logs(log, key)));
  std::optional<std::string> text = unzipped(pki::aes_ctr(pki::from_base64(output).value_or(""), key.reveal()));
  if (!text)
    return fail(machine.host + " answered with something other than the log",
                "someone else may be reading this machine's log right now; try again");
  return *std::move(text);
}

}  // namespace azkctl::planes
