#include "planes/machines/access/tunnel.h"

#include <gtest/gtest.h>

#include "base/http/loopback.h"
#include "clients/arm/client_test.h"
#include "tests/support/files.h"

namespace azkctl::planes {
namespace {

// Listens where `-L` says. Its first run ends after a moment, as when the connection drops.
constexpr auto flaky_ssh = R"(#!/usr/bin/env python3
import pathlib, socket, sys, time
runs = pathlib.Path(sys.argv[0]).with_name("runs")
with socket.create_server(("127.0.0.1", int(sys.argv[3].split(":")[1]))):
    with runs.open("a") as log:
        log.write("x")
    time.sleep(0.5 if runs.read_text() == "x" else 60)
)";

TEST(Tunnel, IsOpenedAgainOnItsPortWhenSshEnds) {
  const support::ScratchFolder folder;
  const std::filesystem::path ssh = folder.write("ssh", flaky_ssh);
  std::filesystem::permissions(ssh, std::filesystem::perms::owner_all);
  arm::TestClient unused({});
  core::SystemClock clock;
  const Session session{.arm = unused.client,
                        .clock = clock,
                        .ssh = {ssh, {std::string("PATH=") + std::getenv("PATH")}},
                        .credentials = folder.path()};
  const std::unique_ptr<Tunnel> tunnel = Tunnel::open(session, {"kim", "192.0.2.1", "uid"}, "10.0.0.4", 6443).value();

  const auto runs = [&] { return core::read_file(folder.path() / "runs").value_or(""); };
  for (int waits = 0; waits < 300 && runs() != "xx"; ++waits)
    std::ignore = clock.sleep_for(std::chrono::milliseconds(100), {});
  EXPECT_EQ(runs(), "xx");
  EXPECT_FALSE(http::is_free_port(tunnel->port()));
}

}  // namespace
}  // namespace azkctl::planes
