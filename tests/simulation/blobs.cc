#include "tests/simulation/blobs.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "base/pki/certificate.h"

namespace azkctl::simulation {

Result<std::string> BlobClient::upload(const std::string& authority, core::Time now, const std::string& kind,
                                       const core::Version& version, const Json& content) const {
  const std::string hash = TRY(pki::key_hash(authority)).substr(0, 8);
  const std::string name =
      fmt::format("{:%Y%m%dT%H%M%SZ}-{}-{}", std::chrono::floor<std::chrono::seconds>(now), kind, version);
  const std::string body = core::dump(content);
  std::ignore = send("PUT", "?restype=container");
  TRY(send("PUT", blob(hash + "/" + name), {{"x-ms-blob-type", "BlockBlob"}}, body));

  http::Headers metadata = TRY(send("GET", "?restype=container")).headers;
  std::string& list = metadata[fmt::format("x-ms-meta-{}{}", core::text_at(place, "/lists"), hash)];
  list = fmt::format("{} {}:{}{}", core::text_at(login, "/client_id").substr(0, 8), name, body.size(),
                     list.substr(std::min<std::size_t>(list.size(), 8), 2000));
  TRY(send("PUT", "?restype=container&comp=metadata", metadata));
  return hash + "/" + name;
}

Result<Json> BlobClient::download(const std::string& name) const {
  return core::parse_json(TRY(send("GET", blob(name))).body);
}

std::string BlobClient::blob(const std::string& name) const {
  return fmt::format("/{}/{}.tar.gz", core::text_at(place, "/folder"), name);
}

Result<http::Response> BlobClient::send(const char* method, const std::string& rest, http::Headers headers,
                                        const std::string& body) const {
  headers.insert(
      {{"Authorization", "Bearer " + core::text_at(login, "/access_token")}, {"x-ms-version", "2023-11-03"}});
  http::Response response = TRY(cloud.send({method, core::text_at(place, "/container") + rest, headers, body}, {}));
  if (!response.ok()) return fail(response.body);
  return response;
}

}  // namespace azkctl::simulation
