# What `cmake --install` lays out. azkctl finds its modules and azkctl-local from its own place, so the prefix may move.

install(TARGETS azkctl azkctl-local DESTINATION bin)
install(TARGETS azkctl-login azkctl-patterns DESTINATION lib/azkctl)
install(DIRECTORY docs examples DESTINATION share/doc/azkctl)
install(FILES README.md ARCHITECTURE.md CHANGELOG.md LICENSE NOTICE DESTINATION share/doc/azkctl)
install(FILES data/README.md DESTINATION share/doc/azkctl/data)

# azkctl_install_output(PATH ARGUMENT...): installs what azkctl prints.
function(azkctl_install_output path)
  set(file ${CMAKE_BINARY_DIR}/${path})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/${folder})
  list(JOIN ARGN " " arguments)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:azkctl>\" ${arguments} OUTPUT_FILE \"${file}\"
                                COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${folder})
endfunction()

azkctl_install_output(share/man/man1/azkctl.1 man)
azkctl_install_output(share/bash-completion/completions/azkctl completion bash)
azkctl_install_output(share/zsh/site-functions/_azkctl completion zsh)
azkctl_install_output(share/fish/vendor_completions.d/azkctl.fish completion fish)
