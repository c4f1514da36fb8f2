// Configurations that are damaged or built to exhaust: each must end soon, in a file or in an error.
#include <chrono>
#include <fstream>
#include <random>

#include <fmt/format.h>

#include "base/core/text.h"
#include "config/decode.h"
#include "convert/import/import.h"
#include "convert/terraform/reader.h"
#include "terraform/hcl/limits.h"
#include "terraform/hcl/write.h"
#include "tests/support/files.h"

namespace azkctl::convert {
namespace {

Result<Imported> import_text(const support::ScratchFolder& folder, const std::string& text) {
  std::ofstream(folder.path() / "main.tf") << text;
  return import_terraform(folder.path(), {});
}

std::string times(int count, std::string_view text) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

// Each local is `step` with `@` for the one before it.
std::string chain(int count, const std::string& first, std::string_view step) {
  std::string text = fmt::format("locals {{\nv0 = {}\n", first);
  for (int i = 1; i <= count; ++i) {
    text += fmt::format("v{} = ", i);
    for (const char c : step) text += c == '@' ? fmt::format("local.v{}", i - 1) : std::string(1, c);
    text += "\n";
  }
  return text + fmt::format("}}\nresource \"a\" \"b\" {{ x = try(local.v{}, 0) }}", count);
}

TEST(Limits, StopWhatWouldExhaustTimeMemoryOrTheStack) {
  const support::ScratchFolder folder;
  const auto local = [](const std::string& expression) { return chain(0, expression, ""); };
  for (const std::string& text : {
           local(times(50'000, "[")),
           local(times(50'000, "-") + "1"),
           local(times(50'000, "\"${")),
           local("1" + times(50'000, "+1")),
           local("a" + times(50'000, "[*]")),
           local("\"" + times(50'000, "%{if true}") + "\""),
           times(50'000, "a {\n"),
           "#" + std::string(hcl::largest_source, ' '),
           chain(2000, "1", "@"),
           chain(150, "1", "[@]"),
           chain(60, "\"ab\"", "\"${@}${@}\""),
           chain(60, "[1]", "[@, @]"),
           chain(9, "\"aaaa\"", "replace(@, \"a\", @)"),
           chain(1, "range(1000)", "setproduct(@, @, @)"),
           chain(1, "format(\"%9999s\", \"\")", "[for a in range(999) : [for b in range(999) : length([@])]]"),
           local("format(\"%999999999s\", 1)"),
       }) {
    const Result<Imported> result = import_text(folder, text);
    ASSERT_FALSE(result);
    EXPECT_TRUE(result.error().message.contains("limit") || result.error().message.contains("larger"))
        << result.error().message << "\n"
        << text.substr(0, 200);
  }
}

std::string random_edit(std::string text, std::mt19937_64& random) {
  const auto pieces = core::split(
      R"(${ %{ ~} } { " \ <<-EOT [*] .* ... => ? : , ( ) [ ] null -1 1e308 0 "" {} [] for if é /* dynamic var.x)", ' ');
  for (auto edits = 1 + (random() % 3); edits > 0 && !text.empty(); --edits) {
    const std::size_t at = random() % text.size();
    const std::string piece(pieces[random() % pieces.size()]);
    const std::size_t value = std::min(text.find_first_of("=:", at), text.size() - 1) + 1;
    switch (random() % 5) {
      case 0: text.insert(at, piece); break;
      case 1: text.erase(at, random() % 12); break;
      case 2: text.insert(at, text.substr(random() % text.size(), random() % 40)); break;
      case 3: text[at] = static_cast<char>(random()); break;
      default: text.replace(value, text.find('\n', value) - value, " " + piece);
    }
  }
  return text;
}

// Calls `attempt` 400 times, or for as long as AZKCTL_FUZZ_SECONDS says.
void fuzz(const std::function<void(std::mt19937_64&)>& attempt) {
  const auto setting = [](const char* name) {
    return core::parse_integer(std::getenv(name) != nullptr ? std::getenv(name) : "");
  };
  const auto seconds = setting("AZKCTL_FUZZ_SECONDS");
  const std::int64_t seed = setting("AZKCTL_FUZZ_SEED").value_or(seconds ? std::random_device()() : 1);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(seconds.value_or(0) / 3);
  std::cout << "seed " << seed << "\n" << std::flush;
  std::mt19937_64 random(seed);
  int runs = 0;
  for (; !testing::Test::HasFailure() && (seconds ? std::chrono::steady_clock::now() < deadline : runs < 400); ++runs)
    attempt(random);
  std::cout << runs << " inputs\n";
}

std::string fixture(const char* name) {
  return core::read_file(fmt::format("{}/tests/e2e/{}", AZKCTL_SOURCE_DIR, name)).value();
}

// What is printed is always YAML of our format, whatever its values are worth.
void expect_readable(const Imported& imported, const std::string& input) {
  for (const core::Diagnostic& each : config::decode(imported.text, "cluster.yaml").diagnostics)
    EXPECT_TRUE(each.rule != "yaml-syntax" && each.rule != "unknown-key") << each.message << "\n"
                                                                          << imported.text << input;
}

TEST(Fuzz, NoExpressionCrashesTheParserOrTheEvaluator) {
  const std::string text = fixture("expressions.tf");
  const std::vector<std::string_view> lines = core::split(text, '\n');
  fuzz([&](std::mt19937_64& random) {
    std::ignore = hcl::parse_file(random_edit(text, random), "main.tf");
    const std::string line = random_edit(std::string(lines[random() % lines.size()]), random);
    const Result<hcl::Expression> expression = hcl::parse_expression("[" + line + "]", "line");
    hcl::Budget budget;
    hcl::Scope scope{budget, "line", [](const std::string&, std::span<const hcl::Value>) {
                       return hcl::list({hcl::text("a"), hcl::reference("b.id")});
                     }};
    const Result<hcl::Value> value =
        expression ? hcl::evaluate(*expression, scope) : std::unexpected(expression.error());
    EXPECT_TRUE(value || value.error().message.starts_with("line:") || value.error().code == hcl::over_limit) << line;
    EXPECT_TRUE(!hcl::is_utf8(line) || hcl::parse_expression(hcl::quote(line), "line").value().value.text == line)
        << line;
  });
}

TEST(Fuzz, NoConfigurationCrashesTheImport) {
  const std::array names{"configuration.tf", "terraform/azurerm.tf", "terraform/azapi.tf", "terraform/main.tf.json"};
  fuzz([&](std::mt19937_64& random) {
    const char* name = names.at(random() % names.size());
    const std::string edited = random_edit(fixture(name), random);
    const support::ScratchFolder folder;
    std::ofstream(folder.path() / std::filesystem::path(name).filename()) << edited;
    if (const Result<Imported> result = import_terraform(folder.path(), {})) expect_readable(*result, edited);
    Imported unused_findings;
    if (const Result<Configuration> read = read_terraform_folder(folder.path(), {}, unused_findings))
      draft_clusters(*read, Purpose::Check, unused_findings);
  });
}

TEST(Fuzz, NoKonvoyFileCrashesTheImport) {
  const std::string text = fixture("konvoy.yaml");
  fuzz([&](std::mt19937_64& random) {
    const std::string edited = random_edit(text, random);
    if (const auto result = import_konvoy(edited, "konvoy.yaml", {})) expect_readable(*result, edited);
  });
}

}  // namespace
}  // namespace azkctl::convert
