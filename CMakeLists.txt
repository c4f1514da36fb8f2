cmake_minimum_required(VERSION 3.28)
project(azkctl VERSION 0.1.0 LANGUAGES CXX)

option(AZKCTL_TESTS "Define the test programs" ON)
set(AZKCTL_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")
set(AZKCTL_LIGHT_FLAGS "" CACHE STRING "Further flags for the folders whose speed does not matter")

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # Scanning doubles preprocessing, and adds flags that clang-tidy rejects.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

add_compile_options(-Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers)
if(AZKCTL_SANITIZE)
  add_compile_options(-fsanitize=${AZKCTL_SANITIZE} -fno-sanitize-recover=all -g1 -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${AZKCTL_SANITIZE})
endif()

find_package(azure-identity-cpp CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(CURL REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(Threads REQUIRED)
find_library(YAML_LIBRARY yaml REQUIRED)
if(AZKCTL_TESTS)
  find_package(GTest CONFIG REQUIRED)
  find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
  enable_testing()
endif()

# The programs remember where their build found its libraries, Kubernetes and helm, so that they run without that
# environment. A package sets the folder to nothing.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
find_path(AZKCTL_KUBERNETES_FOLDER kube-apiserver PATH_SUFFIXES bin)

include(cmake/folders.cmake)
include_directories(src ${CMAKE_SOURCE_DIR} ${CMAKE_BINARY_DIR}/embedded)
azkctl_embed(${CMAKE_SOURCE_DIR} data)

# From the bottom up. tools/check_includes.py holds the includes to the same order.
azkctl_folder(src/core USES fmt::fmt Iconv::Iconv nlohmann_json::nlohmann_json Threads::Threads)
set_target_properties(core PROPERTIES POSITION_INDEPENDENT_CODE ON)
azkctl_folder(src/yaml USES core ${YAML_LIBRARY})
azkctl_folder(src/hcl USES core)
azkctl_folder(src/http USES core $<COMPILE_ONLY:CURL::libcurl> ${CMAKE_DL_LIBS})
azkctl_folder(src/pki USES core OpenSSL::Crypto)
azkctl_folder(src/process USES core)
azkctl_folder(src/catalog USES core)
azkctl_folder(src/secrets USES http pki)
azkctl_folder(src/config USES catalog secrets yaml)
azkctl_folder(src/workload USES yaml)
azkctl_folder(src/engine USES secrets)
azkctl_folder(src/scheduler USES workload)
azkctl_folder(src/bootstrap USES config pki process)
azkctl_folder(src/blueprint USES bootstrap engine)
azkctl_folder(src/placement USES config scheduler)
azkctl_folder(src/rules USES blueprint placement)
azkctl_folder(src/arm USES engine http process ${CMAKE_DL_LIBS})
azkctl_folder(src/kube USES http pki yaml)
azkctl_folder(src/helm USES config engine process)
azkctl_folder(src/lifecycle USES arm blueprint hcl helm kube placement rules)
azkctl_folder(src/report USES lifecycle placement)
azkctl_folder(src/convert USES arm blueprint hcl rules)
azkctl_folder(src/cli USES convert lifecycle report process CLI11::CLI11)
target_compile_definitions(cli PRIVATE AZKCTL_VERSION="${PROJECT_VERSION}" AZKCTL_KUBERNETES_FOLDER="${AZKCTL_KUBERNETES_FOLDER}")
# The flag parser's header takes longer than the rest of the folder, so an edit there does not compile it again.
set_source_files_properties(src/cli/parser.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON )

# These mostly wait, or run once.
set_property(TARGET arm blueprint bootstrap cli config convert hcl helm kube lifecycle report APPEND PROPERTY COMPILE_OPTIONS ${AZKCTL_LIGHT_FLAGS})

# Loaded when the first token is needed; see its header.
add_library(azkctl-login MODULE src/arm/sdk/credentials.cc)
target_link_libraries(azkctl-login PRIVATE core Azure::azure-identity)
set_target_properties(azkctl-login PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/azkctl)
add_dependencies(arm azkctl-login)
add_executable(azkctl src/cli/main.cc)
target_link_libraries(azkctl PRIVATE cli)

add_subdirectory(local)
include(cmake/install.cmake)

# azkctl and the local cloud in one process, on a simulated clock.
file(GLOB simulation_sources CONFIGURE_DEPENDS tests/simulation/*.cc)
azkctl_test(simulation_test SOURCES ${simulation_sources} USES lifecycle local_azure)
if(AZKCTL_TESTS)
  # The same world as a program, which only ./dev bench builds.
  list(FILTER simulation_sources EXCLUDE REGEX "_test\\.cc$")
  add_executable(bench_trace EXCLUDE_FROM_ALL tests/bench/trace.cc ${simulation_sources})
  azkctl_unity(bench_trace)
  target_compile_options(bench_trace PRIVATE -O0)
  target_compile_definitions(bench_trace PRIVATE AZKCTL_SOURCE_DIR="${CMAKE_SOURCE_DIR}")
  target_link_libraries(bench_trace PRIVATE lifecycle local_azure GTest::gtest)

  # Of a template's copies the linker keeps the first, and a test's own are not optimised. These go first.
  foreach(program simulation_test bench_trace)
    target_link_options(${program} PRIVATE $<TARGET_FILE:core> $<TARGET_FILE:engine> $<TARGET_FILE:local_azure>
                        $<TARGET_FILE:lifecycle>)
  endforeach()
endif()

azkctl_test(fuzz_test SOURCES tests/fuzz/decoder_test.cc USES rules)
