# How a source folder becomes targets.

# azkctl_embed(ROOT FOLDER): makes each file in ROOT/FOLDER that is no code available as a string_view literal:
#
#   constexpr std::string_view sizes =
#   #include "data/sizes.csv.inc"
#       ;
function(azkctl_embed root folder)
  file(GLOB files RELATIVE ${root} LIST_DIRECTORIES false CONFIGURE_DEPENDS ${root}/${folder}/*)
  list(FILTER files EXCLUDE REGEX "\\.(cc|h|md)$|CMakeLists.txt$")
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

# azkctl_unity(TARGET): compiles the target as one file. The JSON and test headers cost seconds each time they are
# instantiated, so this is several times faster. Its price: file-local names must differ within a folder.
function(azkctl_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# azkctl_test(NAME SOURCES file... USES target...): a GoogleTest program, built by the target `tests`.
function(azkctl_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  if(NOT AZKCTL_TESTS OR NOT arg_SOURCES)
    return()
  endif()
  add_executable(${name} EXCLUDE_FROM_ALL ${arg_SOURCES})
  azkctl_unity(${name})
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE AZKCTL_SOURCE_DIR="${CMAKE_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE ${arg_USES} GTest::gtest_main ${RAPIDCHECK_LIBRARY})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=20261225" TIMEOUT 600)
  add_dependencies(tests ${name})
endfunction()
add_custom_target(tests)

# azkctl_folder(PATH [NAME target] USES target...): the folder's library, and its *_test.cc files as one test program.
# A main.cc is left for add_executable.
function(azkctl_folder path)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME" "USES")
  cmake_path(GET path FILENAME name)
  if(arg_NAME)
    set(name ${arg_NAME})
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/${path}/*.cc)
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.cc$")
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")
  if(NOT sources)
    add_library(${name} INTERFACE)
    return()
  endif()

  if(path MATCHES "^src/(.*)")
    azkctl_embed(${CMAKE_SOURCE_DIR}/src ${CMAKE_MATCH_1})
  else()
    azkctl_embed(${CMAKE_SOURCE_DIR} ${path})
  endif()
  add_library(${name} STATIC ${sources})
  azkctl_unity(${name})
  target_link_libraries(${name} PUBLIC ${arg_USES})
  azkctl_test(${name}_test SOURCES ${tests} USES ${name})
endfunction()
