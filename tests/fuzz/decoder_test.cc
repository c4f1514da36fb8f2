// Feeds the decoder and the rules damaged files. It finds most under the sanitizers, which `./dev soak` uses.
//
// AZKCTL_FUZZ_SECONDS sets how long it runs, with a fresh seed; otherwise it makes a short run with a fixed one.
// AZKCTL_FUZZ_SEED repeats a run. The current input is kept in a file, which a crash leaves behind.
#include <chrono>
#include <fstream>
#include <iostream>
#include <random>
#include <set>

#include "base/core/text.h"
#include "base/yaml/convert.h"
#include "base/yaml/parse.h"
#include "rules/check.h"
#include "rules/cost.h"
#include "rules/rule_book.h"
#include "tests/support/files.h"

namespace azkctl {
namespace {

constexpr auto syntax_fragments =
    config::words("\n", "\r", "\t", "  ", "- ", ": ", "? ", "---\n", "&a ", "*a", "<<: *a\n", "[", "]", "{", "}", "\"",
                  "'", "|\n", "!!str ", "#", "\xFF\xFE", "\xC3", "“", "\u00a0");
constexpr auto extreme_values = config::words("", "0", "-1", "1", "1000000", "99999999999999999999", "1e308", "100%",
                                              "0.0.0.0/0", "0.0", "9999.9999", "255.255.255.255/32", "10.0.0.0/1",
                                              "10.0.0.0/8", "224.0.0.0/3", "/", ":::", "_", "-", "é");

// Every example, and every value that a rule's case sets.
struct Corpus {
  std::vector<std::vector<yaml::Node>> files;
  std::vector<yaml::Entry> entries;

  void collect(const yaml::Node& node) {
    for (const yaml::Node& item : node.items) collect(item);
    for (const yaml::Entry& entry : node.entries) {
      entries.push_back({.key = entry.key.substr(entry.key.rfind('.') + 1), .value = entry.value});
      collect(entry.value);
    }
  }
};

Corpus read_corpus() {
  std::set<std::filesystem::path> paths;
  for (const char* folder : {AZKCTL_SOURCE_DIR "/examples", AZKCTL_SOURCE_DIR "/tests/cases"}) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
      if (file.path().extension() == ".yaml") paths.insert(file);
    }
  }
  Corpus corpus;
  for (const std::filesystem::path& path : paths) {
    std::vector<yaml::Node> documents = yaml::parse(core::read_file(path).value(), path).value();
    for (const yaml::Node& document : documents) corpus.collect(document);
    std::erase_if(documents, [](const yaml::Node& each) {
      return each.find("spec") == nullptr || each.find("spec")->find("nodePools") == nullptr;
    });
    if (!documents.empty()) corpus.files.push_back(std::move(documents));
  }
  std::erase_if(corpus.entries, [](const yaml::Entry& entry) {
    return entry.key.contains(' ') || entry.key == "with" || entry.key == "finds";
  });
  return corpus;
}

class Mutator {
 public:
  explicit Mutator(std::uint64_t seed) : random_(seed) {}

  // Most files keep their syntax, so that the damage reaches the rules.
  std::string next() {
    std::string text;
    for (yaml::Node document : pick(corpus_.files)) {
      for (std::size_t count = below(8); count > 0; --count) mutate(document);
      text += "---\n" + yaml::emit(document);
    }
    for (std::size_t count = below(3) == 0 ? 1 + below(3) : 0; count > 0; --count) {
      text.replace(below(text.size() + 1), below(4),
                   below(4) == 0 ? std::string(1, static_cast<char>(below(256))) : std::string(pick(syntax_fragments)));
    }
    return text;
  }

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }

  template <typename Items>
  const Items::value_type& pick(const Items& items) {
    return items[below(items.size())];
  }

  void mutate(yaml::Node& node) {
    if (!node.items.empty()) {
      if (below(8) == 0) node.items.push_back(yaml::Node(pick(node.items)));
      mutate(node.items[below(node.items.size())]);
    } else if (node.entries.empty()) {
      node = below(4) == 0 ? pick(corpus_.entries).value : yaml::text_node(std::string(pick(extreme_values)));
    } else if (yaml::Node* spec = node.find("spec"); spec != nullptr && below(10) != 0) {
      mutate(*spec);
    } else if (below(4) == 0) {
      const yaml::Entry& graft = pick(corpus_.entries);
      node.set(graft.key, graft.value);
    } else {
      mutate(node.entries[below(node.entries.size())].value);
    }
  }

  Corpus corpus_ = read_corpus();
  std::mt19937_64 random_;
};

std::optional<std::int64_t> setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? core::parse_integer(value) : std::nullopt;
}

void examine(const std::string& text) {
  const config::File file = config::decode(text, "cluster.yaml");
  const std::vector<core::Diagnostic> found = rules::check(file, {}, std::chrono::year(2027) / 1 / 1);
  ASSERT_TRUE(core::has_errors(found) || !file.clusters.empty());
  for (const core::Diagnostic& each : found) {
    ASSERT_GT(each.position.line, 0) << each.message;
    ASSERT_NE(rules::find_rule(each.rule), nullptr) << each.rule;
  }
  for (const config::Cluster& cluster : file.clusters) {
    const rules::Monthly cost = rules::cost_of(cluster, {}).total;
    ASSERT_TRUE(core::has_errors(found) || (cost.min >= 0 && cost.min <= cost.max));
  }
}

TEST(Fuzz, NoFileCrashesTheCheckOrGetsAFindingWithoutALine) {
  using Clock = std::chrono::steady_clock;
  const auto seconds = setting("AZKCTL_FUZZ_SECONDS");
  const std::int64_t seed = setting("AZKCTL_FUZZ_SEED").value_or(seconds ? std::random_device()() : 1);
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(seconds.value_or(0));
  const support::ScratchFolder folder;
  std::cout << "seed " << seed << ", input in " << (folder.path() / "cluster.yaml") << "\n" << std::flush;

  Mutator mutator(seed);
  int runs = 0;
  for (; seconds ? Clock::now() < deadline : runs < 1000; ++runs) {
    const std::string text = mutator.next();
    std::ofstream(folder.path() / "cluster.yaml") << text;
    ASSERT_NO_FATAL_FAILURE(examine(text)) << text;
  }
  std::cout << runs << " files\n";
}

}  // namespace
}  // namespace azkctl
