# The local cloud, from the bottom up. It spends its life waiting.
azkctl_folder(local/azure NAME local_azure LIGHT USES core http pki)
azkctl_folder(local/kubernetes NAME local_kubernetes LIGHT USES local_azure kube process)
azkctl_folder(local/sandbox NAME local_sandbox LIGHT USES local_azure process OpenSSL::SSL)
azkctl_embed_tree(local/addons/charts)
azkctl_folder(local/addons NAME local_addons LIGHT USES local_kubernetes local_sandbox)
azkctl_folder(local/server NAME local_server LIGHT USES local_addons OpenSSL::SSL)

add_executable(azkctl-local server/main.cc)
target_compile_options(azkctl-local PRIVATE ${AZKCTL_LIGHT_FLAGS})
target_link_libraries(azkctl-local PRIVATE local_server CLI11::CLI11)
target_compile_definitions(azkctl-local PRIVATE AZKCTL_VERSION="${PROJECT_VERSION}"
                                                AZKCTL_KUBERNETES_FOLDER="${AZKCTL_KUBERNETES_FOLDER}")
