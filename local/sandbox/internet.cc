#include "local/sandbox/internet.h"

#include <system_error>

#include <fmt/format.h>
#include <net/if.h>

#include "base/core/clock.h"
#include "local/sandbox/relay.h"
#include "local/sandbox/tools.h"

namespace azkctl::local::sandbox {
namespace {

constexpr std::string_view mirrors_configuration =
#include "local/sandbox/mirrors.conf.inc"
    ;

constexpr core::Ipv4 user_address{0xCB00'710A};  // 203.0.113.10, reserved for documentation.
constexpr auto host_link = "azkctl0";

// Two ends with one hardware address and no ARP need no addresses of their own.
std::string point_to_point(std::string_view near, std::string_view far, const NetworkNamespace& beyond) {
  return fmt::format(
      "link add {0} address {3} type veth peer name {1} address {3} netns {2}\nlink set {0} arp off up\n", near, far,
      beyond.path(), "12:34:56:78:9a:bc");
}

// The kernel takes a moment to remove the link of a daemon that was killed.
Result<> await_free_link() {
  core::SystemClock clock;
  for (const Deadline deadline = seconds_from_now(5); ::if_nametoindex(host_link) != 0;) {
    if (std::chrono::steady_clock::now() > deadline || !clock.sleep_for(std::chrono::milliseconds(50), {})) {
      return fail(
          fmt::format("another local cloud already runs machines on this host, on the network link {}", host_link),
          "stop the other local cloud, or start this one in its own network namespace");
    }
  }
  return {};
}

// The image's programs run on the image's libraries.
Result<process::Command> command_in(const Image& image, const std::filesystem::path& program) {
  std::error_code ignored;
  for (const auto& folder : std::filesystem::directory_iterator(image.debian / "rootfs/usr/lib", ignored)) {
    if (!folder.path().string().ends_with("-linux-gnu")) continue;
    for (const auto& file : std::filesystem::directory_iterator(folder, ignored)) {
      if (!file.path().filename().string().starts_with("ld-linux")) continue;
      return process::Command{
          .program = file,
          .arguments = {"--library-path", "$ORIGIN/../../../rootfs/usr/lib/" + folder.path().filename().string(),
                        image.debian / program}};
    }
  }
  return fail(fmt::format("the sandbox image {} is damaged", image.debian.string()),
              "delete that folder, and run `azkctl local image`");
}

}  // namespace

Result<std::unique_ptr<Internet>> Internet::start(const Image& image, const std::filesystem::path& folder,
                                                  int shared_descriptor, int cloud_port) {
  // Only the host can load a module. A failure is no error: each may be built in.
  std::ignore = run_briefly(tool("modprobe", {"-a", "-q", "overlay", "br_netfilter", "vxlan", "loop"}));
  NetworkNamespace network = TRY(NetworkNamespace::make());
  auto internet = std::make_unique<Internet>(std::move(network), TRY(NetworkNamespace::make()));
  TRY(internet->network_.set("ipv4/ip_forward", "1"));
  std::string lines = fmt::format("address add {} dev lo\nroute add blackhole default\n", user_address);
  for (const char* address : {mirror_address, wire_server_address})
    lines += fmt::format("address add {} dev lo\n", address);
  TRY(internet->network_.ip(lines));
  TRY(internet->connect_host());
  core::Descriptor listener = TRY(internet->network_.socket());
  std::ignore = TRY(listen_on(listener.get(), {loopback_address, 8443}));
  internet->to_cloud_ = start_relay(
      std::move(listener), [cloud_port](int, const std::stop_token& stop) { return dial_loopback(cloud_port, stop); });
  TRY(internet->serve_mirrors(image, folder, shared_descriptor));
  return internet;
}

Internet::~Internet() { std::ignore = relay_network_.ip("link delete host\n"); }

Result<> Internet::connect_host() {
  TRY(await_free_link());
  TRY(run_briefly(
      tool("ip", {"-batch", "-"}),
      point_to_point(host_link, "host", relay_network_) +
          fmt::format("address add {0} dev {1}\nroute add 198.18.0.0/15 dev {1}\n", user_address, host_link)));
  TRY(relay_network_.ip(
      fmt::format("link set host arp off up\naddress add 198.18.0.1 dev host\nroute add {} dev host\n", user_address)));
  core::Descriptor listener = TRY(relay_network_.socket());
  const int port = TRY(listen_on(listener.get(), {}));
  TRY(relay_network_.nft(
      fmt::format("add table ip door\nadd chain ip door relay {{ type nat hook prerouting priority dstnat; }}\n"
                  "add rule ip door relay meta l4proto tcp redirect to :{}\n",
                  port)));
  relay_ = start_relay(std::move(listener), [this](int accepted, const std::stop_token& stop) {
    return original_destination(accepted).and_then(
        [&](Endpoint target) { return dial(network_, user_address, target, seconds_from_now(5), stop); });
  });
  return {};
}

Result<> Internet::serve_mirrors(const Image& image, const std::filesystem::path& folder, int shared_descriptor) {
  TRY(core::replace_file(folder / "nginx.conf", mirrors_configuration));
  std::error_code ignored;
  std::filesystem::remove(folder / "image", ignored);
  std::filesystem::remove(folder / "nginx.pid", ignored);
  std::filesystem::create_directory_symlink(image.kubernetes, folder / "image", ignored);

  process::Command command = TRY(command_in(image, "parts/usr/sbin/nginx"));
  command.arguments.append_range(std::vector<std::string>{"-p", folder, "-c", "nginx.conf", "-e", "stderr"});
  command.log = folder / "nginx.log";
  command.shared_descriptor = shared_descriptor;
  process::Child& server = mirrors_.emplace(TRY(network_.start(command, process::Role::Worker)));
  core::SystemClock clock;
  for (const Deadline deadline = seconds_from_now(30); !std::filesystem::exists(folder / "nginx.pid", ignored);) {
    if (!server.running() || std::chrono::steady_clock::now() > deadline ||
        !clock.sleep_for(std::chrono::milliseconds(10), {})) {
      return fail("the package and image mirrors did not start: " + process::last_log_line(command.log));
    }
  }
  return {};
}

Result<> Internet::connect(const NetworkNamespace& router, int number) const {
  TRY(network_.ip(point_to_point(fmt::format("vnet{}", number), "internet", router)));
  return router.ip("link set internet arp off up\nroute add default dev internet\n");
}

Result<> Internet::route(std::span<const core::Ipv4> addresses, int number) const {
  std::string lines;
  for (const core::Ipv4 address : addresses) lines += fmt::format("route replace {} dev vnet{}\n", address, number);
  return network_.ip(lines);
}

}  // namespace azkctl::local::sandbox
