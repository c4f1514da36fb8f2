#include <nlohmann/json.hpp>

#include "base/core/text.h"
#include "base/pki/digest.h"
#include "base/secrets/quoted_line.h"
#include "base/secrets/redactor.h"
#include "base/secrets/shown.h"
#include "tests/support/files.h"

namespace azkctl::secrets {
namespace {

TEST(Detection, KnowsASecretByItsName) {
  for (const char* name : {"adminPassword", "DB_PASSWORD", "PGPASSWORD", "password2", "client-secret", "httpsKey",
                           "pin", "SECRET_KEY_BASE", "sasUrl", "GITHUB_TOKEN", "primaryConnectionString", "tls.key"})
    EXPECT_TRUE(is_secret_name(name)) << name;
  for (const char* name : {"", "key", "secretName", "existingSecret", "topologyKey", "sshPublicKey", "keyVaultId",
                           "spin", "imagePullSecrets", "passwordLength", "tokenExpiration", "bypass", "keyData"})
    EXPECT_FALSE(is_secret_name(name)) << name;
}

TEST(Detection, CatchesPairsHoldersAndShapesButNoSwitchOrId) {
  const Json body = Json::parse(R"({
    "settings": [{"name": "DB_PASSWORD", "value": "a"}, {"name": "COLOUR", "value": "b"}],
    "secrets": [{"name": "db", "value": "c"}],
    "sslCertificates": [{"properties": {"data": "d"}}],
    "configurationProtectedSettings": {"anything": "e"},
    "parameters": {"adminPassword": {"value": "f"}},
    "texts": ["https://bot:g@git.invalid/r", "ssh://git@git.invalid/r", "Server=s;Password=h", "https://a.invalid/?sv=1&sig=i",
              "-----BEGIN PRIVATE KEY-----\nj", "a=b:NoSchedule"],
    "permissions": {"secrets": ["get"]}, "secretPermissions": ["get"], "args": ["--token", "k", "--colour", "l"],
    "files": ["user: m\npassword: n", "user: m\nusePassword: false"],
    "pin": 482913, "port": 5432, "usePassword": true, "vaultKey": "/subscriptions/1/k"})");
  EXPECT_EQ(detected_in(body), (Places{"/settings/0/value", "/secrets/0/value", "/sslCertificates/0/properties/data",
                                       "/configurationProtectedSettings/anything", "/parameters/adminPassword/value",
                                       "/texts/0", "/texts/2", "/texts/3", "/texts/4", "/pin", "/args/1", "/files/0"}));
}

using AzuresTypes = support::WithShared;

TEST_F(AzuresTypes, EveryFieldThatIsMarkedSensitiveIsCaught) {
  int marked = 0;
  for (const auto& file : std::filesystem::directory_iterator(shared() / "azure/types")) {
    const Json types = Json::parse(core::read_file(file.path()).value());
    for (const Json& type : types) {
      for (const auto& [name, field] : core::at(type, "/properties").items()) {
        if (!core::flag_at(core::at(types, core::text_at(field, "/type/$ref").substr(1)), "/sensitive")) continue;
        ++marked;
        EXPECT_TRUE(is_secret_name(name)) << name;
      }
    }
  }
  EXPECT_GT(marked, 20);
}

TEST(Shown, LiveTextIsHiddenUnlessAReviewerNeedsIt) {
  const Json live =
      Json::parse(R"({"sku": {"name": "Standard_ZRS"}, "image": "nginx:1.27", "accessTier": "Hot", "size": "8Gi",
    "subnet": "/subscriptions/1/s", "public": "Disabled", "replicas": 3, "list": ["kept", "a"],
    "range": "10.0.0.0/8", "apiVersion": "v1", "chartVersion": "b", "note": "a", "code": "482913", "pin": 482913, "version": "a"})");
  Json expected = live;
  for (const char* pointer : {"/chartVersion", "/note", "/code", "/pin", "/version", "/list/1"})
    core::put(expected, pointer, masked);
  EXPECT_EQ(without_free_text(live, "", {"/version"}, Json::parse(R"({"list": ["new", "kept"]})")), expected);
}

TEST(Redactor, FindsASecretWhoseLastBackslashHelmHasDropped) {
  Redactor redactor;
  redactor.learn(R"(it's "Mkbkhj"\)");
  EXPECT_FALSE(redactor(R"('it\'s "Mkbkhj"\' does not match)").contains("Mkbkhj"));
}

TEST(Redactor, FindsEverySpelling) {
  const std::string secret = "s3cr&t \"key\"/\nsecond line";
  Redactor redact;
  redact.learn(secret);
  for (const std::string& text : {secret, core::printable(secret), core::dump(secret), std::string("second line"),
                                  pki::base64(secret), pki::base64("a" + secret + "b"), pki::base64("ab" + secret),
                                  std::string("s3cr%26t%20%22key%22%2F%0Asecond%20line")}) {
    const std::string shown = redact("<" + text + ">");
    EXPECT_TRUE(shown.contains(masked) && shown.size() < masked.size() + 10) << shown;
  }
}

TEST(Redactor, LeavesWhatIsInTheOpenAndWhatOnlyContainsAShortSecret) {
  Redactor redact;
  redact.allow("shop-prod");
  for (const char* secret : {"prod", "1234", "2", "abcdef", "defghi"}) redact.learn(secret);
  EXPECT_EQ(redact("shop-prod has 2 nodes, 1234 and 912345; xabcdefghix; pass --var TOKEN=VALUE"),
            "shop-prod has 2 nodes, (secret) and 912345; x(secret)x; pass --var TOKEN=VALUE");
}

TEST(Redactor, LeavesOrdinaryWordsInOurOwn) {
  Redactor redact;
  for (const char* secret : {"delete", "5432", "postgres", "482913", "hunter2"}) redact.learn(secret);
  const std::string text = "delete postgres:16 on 5432, 482913, hunter2";
  EXPECT_EQ(redact(text, Words::Own), "delete postgres:16 on 5432, (secret), (secret)");
  EXPECT_EQ(redact(text), "(secret) (secret):16 on (secret), (secret), (secret)");
}

TEST(QuotedLine, StarsWhatMayBeSecretAndKeepsItsColumns) {
  for (const auto& [text, expected] : std::initializer_list<std::pair<const char*, const char*>>{
           {"  vmSize: Standard_D2", "  vmSize: Standard_D2"},
           {"a: [{verison: 1.2, values: {x: {y: ab1}}, z: 3}]", "a: [{verison: 1.2, values: {x: {y: ***}}, z: 3}]"},
           {"a: {valeus: {x: 'b, c: d'}, password: é2, z: 3}", "a: {valeus: {x: '*, *: *'}, password: **, z: 3}"},
           {R"(  "body": {"x": "a-${B}", "y": $id(c)})", R"(  "body": {"x": "*-${B}", "y": $id(c)})"},
           {"body:\n  x:\n\n    - y: a: b", "    - y: *: *"},
           {"env:\n- name: A\n  value: b", "  value: *"},
           {"args:\n- --x=b", "- --*=*"},
           {"values:\n  x: |\n    y: b", "    *: *"},
           {"addons:\n  - values: {}\n    verison: 1.2", "    verison: 1.2"},
           {"a:\n  body:\n    x: 1\n  type: b", "  type: b"},
           {"url: https://a:b@c", "url: *****://*:*@*"}})
    EXPECT_EQ(quoted_line(core::split(text, '\n')), expected) << text;
}

}  // namespace
}  // namespace azkctl::secrets
