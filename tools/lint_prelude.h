// Libraries that nearly every folder includes. lint.sh precompiles them, which halves clang-tidy's time.
#pragma once

#include <algorithm>
#include <chrono>
#include <expected>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <ranges>
#include <set>
#include <thread>

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

inline std::string instantiate_json() {
  nlohmann::json value = nlohmann::json::parse("{}");
  value["list"] = {1, "text", std::string()};
  return fmt::format("{}", value.dump());
}
