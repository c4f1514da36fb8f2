# How a source folder becomes targets.

# azkctl_embed(ROOT FOLDER): makes each file beneath ROOT/FOLDER that is no code available as a string_view literal:
#
#   constexpr std::string_view sizes =
#   #include "data/sizes.csv.inc"
#       ;
function(azkctl_embed root folder)
  file(GLOB_RECURSE files RELATIVE ${root} CONFIGURE_DEPENDS ${root}/${folder}/*)
  list(FILTER files EXCLUDE REGEX "\\.(cc|h|md)$|CMakeLists.txt$|/charts/|/__pycache__/")
  foreach(file IN LISTS files)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${root}/${file})
    file(READ ${root}/${file} text)
    file(SIZE ${root}/${file} size)
    file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/embedded/${file}.inc
         CONTENT "std::string_view{R\"embedded(@text@)embedded\", @size@}\n" @ONLY)
  endforeach()
endfunction()

# azkctl_embed_tree(FOLDER): makes FOLDER.inc, which lists every file beneath it as `{"relative/path", text},`.
function(azkctl_embed_tree folder)
  set(root ${CMAKE_SOURCE_DIR}/${folder})
  file(GLOB_RECURSE files RELATIVE ${root} CONFIGURE_DEPENDS ${root}/*)
  set(rows "")
  foreach(file IN LISTS files)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${root}/${file})
    file(READ ${root}/${file} text)
    string(APPEND rows "{\"${file}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/embedded/${folder}.inc CONTENT "@rows@" @ONLY)
endfunction()

# azkctl_unity(TARGET): compiles each folder of the target as one file. The JSON and test headers cost seconds each time
# they are instantiated, so this is several times faster. Its price: file-local names must differ within a folder.
function(azkctl_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# azkctl_precompile(NAME FLAG...): a target whose precompiled header serves all that is compiled with these flags.
function(azkctl_precompile name)
  file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/${name}.cc CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_BINARY_DIR}/${name}.cc)
  target_compile_options(${name} PRIVATE ${ARGN})
  target_link_libraries(${name} PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
  target_precompile_headers(${name} PRIVATE ${CMAKE_SOURCE_DIR}/cmake/precompiled.h)
endfunction()
azkctl_precompile(usual_headers)
azkctl_precompile(light_headers ${AZKCTL_LIGHT_FLAGS})
if(AZKCTL_TESTS)
  azkctl_precompile(test_headers -O0)
  target_link_libraries(test_headers PRIVATE GTest::gtest)
  target_precompile_headers(test_headers PRIVATE <gtest/gtest.h>)
endif()

# azkctl_test(NAME SOURCES file... [LONG] USES target...): a GoogleTest program, built by the target `tests`. A LONG one
# is optimised, and runs in parts side by side.
function(azkctl_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "LONG" "" "SOURCES;USES")
  if(NOT AZKCTL_TESTS OR NOT arg_SOURCES)
    return()
  endif()
  add_executable(${name} EXCLUDE_FROM_ALL ${arg_SOURCES})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 14)
  if(arg_LONG)
    set(shards 4)
    set_target_properties(${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 7)
    target_compile_options(${name} PRIVATE ${AZKCTL_LIGHT_FLAGS})
    target_precompile_headers(${name} REUSE_FROM light_headers)
  else()
    set(shards 1)
    target_compile_options(${name} PRIVATE -O0)
    target_precompile_headers(${name} REUSE_FROM test_headers)
  endif()
  target_compile_definitions(${name} PRIVATE AZKCTL_SOURCE_DIR="${CMAKE_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE ${arg_USES} GTest::gtest_main ${RAPIDCHECK_LIBRARY})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
  add_dependencies(tests ${name})
  foreach(shard RANGE 1 ${shards})
    math(EXPR index "${shard} - 1")
    add_test(NAME ${name}.${shard} COMMAND ${name})
    set_tests_properties(${name}.${shard} PROPERTIES COST ${shards} TIMEOUT 1200 ENVIRONMENT
                         "RC_PARAMS=seed=20261225;GTEST_TOTAL_SHARDS=${shards};GTEST_SHARD_INDEX=${index}")
  endforeach()
endfunction()
add_custom_target(tests)

# azkctl_folder(PATH [NAME target] [LIGHT|SHARED] USES target...): one library of the folder with those within it, and
# one test program of their *_test.cc files. A main.cc and sdk/ are left out. LIGHT code mostly waits, or runs once, and
# gets AZKCTL_LIGHT_FLAGS. SHARED code can be linked into a module too.
function(azkctl_folder path)
  cmake_parse_arguments(PARSE_ARGV 1 arg "LIGHT;SHARED" "NAME" "USES")
  cmake_path(GET path FILENAME name)
  if(arg_NAME)
    set(name ${arg_NAME})
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/${path}/*.cc)
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.cc$")
  list(FILTER sources EXCLUDE REGEX "(_test|/main|/sdk/[a-z]+)\\.cc$")

  if(path MATCHES "^src/(.*)")
    azkctl_embed(${CMAKE_SOURCE_DIR}/src ${CMAKE_MATCH_1})
  else()
    azkctl_embed(${CMAKE_SOURCE_DIR} ${path})
  endif()
  add_library(${name} STATIC ${sources})
  azkctl_unity(${name})
  target_link_libraries(${name} PUBLIC ${arg_USES})
  if(arg_SHARED)
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  elseif(arg_LIGHT)
    target_compile_options(${name} PRIVATE ${AZKCTL_LIGHT_FLAGS})
    target_precompile_headers(${name} REUSE_FROM light_headers)
  else()
    target_precompile_headers(${name} REUSE_FROM usual_headers)
  endif()
  azkctl_test(${name}_test SOURCES ${tests} USES ${name})
endfunction()
