#include "local/server/peer_user.h"

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>

#include "base/core/file.h"

namespace azkctl::local::server {

// See sock_diag(7). A socket that no process holds any more has no inode, and is reported as root's. In place of one
// that is gone, the kernel may report a listener on the same port.
std::optional<uid_t> user_at(const char* client_address, int client_port, int server_port) {
  const struct {
    nlmsghdr header;
    inet_diag_req_v2 wanted;
  } question{.header = {.nlmsg_len = sizeof question, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
             .wanted = {.sdiag_family = AF_INET,
                        .sdiag_protocol = IPPROTO_TCP,
                        .id = {.idiag_sport = htons(static_cast<std::uint16_t>(client_port)),
                               .idiag_dport = htons(static_cast<std::uint16_t>(server_port)),
                               .idiag_src = {::inet_addr(client_address)},
                               .idiag_dst = {htonl(INADDR_LOOPBACK)},
                               .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
  struct {
    nlmsghdr header;
    inet_diag_msg found;
  } answer{};
  const core::Descriptor kernel(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  if (::send(kernel.get(), &question, sizeof question, 0) < 0 || ::recv(kernel.get(), &answer, sizeof answer, 0) < 0 ||
      answer.header.nlmsg_type != SOCK_DIAG_BY_FAMILY || answer.found.idiag_inode == 0 ||
      answer.found.id.idiag_dport != question.wanted.id.idiag_dport)
    return std::nullopt;
  return answer.found.idiag_uid;
}

}  // namespace azkctl::local::server
