# The local cloud, from the bottom up. It spends its life waiting.
add_compile_options(${AZKCTL_LIGHT_FLAGS})
azkctl_folder(local/azure NAME local_azure USES core http pki)
azkctl_folder(local/kubernetes NAME local_kubernetes USES local_azure kube process)
azkctl_folder(local/sandbox NAME local_sandbox USES local_azure process OpenSSL::SSL)
azkctl_embed_tree(local/addons/charts)
azkctl_folder(local/addons NAME local_addons USES local_kubernetes local_sandbox)
azkctl_folder(local/server NAME local_server USES local_addons OpenSSL::SSL)

add_executable(azkctl-local server/main.cc)
target_link_libraries(azkctl-local PRIVATE local_server CLI11::CLI11)
target_compile_definitions(azkctl-local PRIVATE AZKCTL_VERSION="${PROJECT_VERSION}"
                                                AZKCTL_KUBERNETES_FOLDER="${AZKCTL_KUBERNETES_FOLDER}")
