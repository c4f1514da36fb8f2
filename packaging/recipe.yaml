# The conda package. Build it with `./dev package`.
context:
  version: 0.1.0
  git_url: ${{ env.get("AZKCTL_GIT_URL", default="") }}
  pins: ${{ load_from_file("../pixi.toml").dependencies }}

package:
  name: azkctl
  version: ${{ version }}

source:
  - if: git_url == ""
    then:
      path: ..
    else:
      git: ${{ git_url }}
      rev: ${{ env.get("AZKCTL_GIT_COMMIT") }}

build:
  script:
    - cmake -S . -B package-build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_BUILD_TYPE=None
      -DAZKCTL_TESTS=OFF -DAZKCTL_KUBERNETES_FOLDER=
    - cmake --build package-build --parallel "$CPU_COUNT"
    - cmake --install package-build --strip

requirements:
  build:
    - gxx_linux-64 ${{ pins["gxx"] }}
    - sysroot_linux-64 2.28.*
    - cmake ${{ pins["cmake"] }}
    - ninja ${{ pins["ninja"] }}
  host:
    - azure-identity-cpp ${{ pins["azure-identity-cpp"] }}
    - azure-core-cpp
    - cli11 ${{ pins["cli11"] }}
    - cpp-httplib ${{ pins["cpp-httplib"] }}
    - fmt ${{ pins["fmt"] }}
    - libcurl ${{ pins["libcurl"] }}
    - libiconv ${{ pins["libiconv"] }}
    - nlohmann_json ${{ pins["nlohmann_json"] }}
    - openssl ${{ pins["openssl"] }}
    - re2 ${{ pins["re2"] }}
    - yaml ${{ pins["yaml"] }}
    - zlib ${{ pins["zlib"] }}
  run:
    - etcd ${{ pins["etcd"] }}
    - kubernetes-client ${{ pins["kubernetes-client"] }}
    - kubernetes-helm ${{ pins["kubernetes-helm"] }}
    - kubernetes-server ${{ pins["kubernetes-server"] }}
    - openssh ${{ pins["openssh"] }}

tests:
  - script:
      - test "$(azkctl --version)" = "azkctl ${{ version }}"
      - azkctl check -f "$PREFIX/share/doc/azkctl/examples/minimal/cluster.yaml"

about:
  summary: Kubernetes clusters on Azure, from one file
  license: Apache-2.0
  license_file: [LICENSE, NOTICE]
