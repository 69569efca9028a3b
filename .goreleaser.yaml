version: 2
project_name: ppotui
dist: build/dist

env:
  - CGO_ENABLED=0

before:
  hooks:
    - bash .ci/extras build/extras

builds:
  - targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]
    # TRIMPATH=false shares Go's build cache with ordinary builds.
    flags:
      - -trimpath={{ envOrDefault "TRIMPATH" "true" }}
    ldflags:
      - -s -w -X github.com/ppotui/ppotui/cli.version={{ .Version }}
    hooks:
      post: >-
        go run ./python/wheel -binary "{{ .Path }}" -target {{ .Os }}/{{ .Arch }} -version {{ .Version }}
        -notices build/extras/NOTICES -out build/dist

archives:
  - wrap_in_directory: true
    files:
      - LICENSE
      - README.md
      - docs/*.md
      - docs/*.png
      - examples
      - { src: build/extras/NOTICES, strip_parent: true }
      - { src: build/extras/completions/*, dst: completions }

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The ppotui authors
    license: MIT
    section: science
    description: |-
      PPO trainer for the terminal
      Trains reinforcement-learning policies on built-in or Gymnasium tasks,
      while you watch, pause, edit hyperparameters and roll back.
    # Loading CUDA and MPI at run time takes the system's dynamic linker.
    dependencies: [libc6]
    suggests: [ffmpeg, python3]
    contents:
      - { src: LICENSE, dst: /usr/share/doc/ppotui/LICENSE }
      - { src: LICENSE, dst: /usr/share/doc/ppotui/copyright }
      - { src: README.md, dst: /usr/share/doc/ppotui/README.md }
      - { src: docs/*.md, dst: /usr/share/doc/ppotui/docs/ }
      - { src: docs/*.png, dst: /usr/share/doc/ppotui/docs/ }
      - { src: examples, dst: /usr/share/doc/ppotui/examples }
      - { src: build/extras/NOTICES, dst: /usr/share/doc/ppotui/NOTICES }
      - { src: build/extras/completions/ppotui.bash, dst: /usr/share/bash-completion/completions/ppotui }
      - { src: build/extras/completions/_ppotui, dst: /usr/share/zsh/vendor-completions/_ppotui }
      - { src: build/extras/completions/ppotui.fish, dst: /usr/share/fish/vendor_completions.d/ppotui.fish }

checksum:
  extra_files:
    - glob: build/dist/*.whl

snapshot:
  # GoReleaser reads nothing from a repository with no remote, so make release names the commit.
  version_template: '{{ incpatch .Version }}-dev.{{ envOrDefault "REVISION" "0" }}'

release:
  disable: true
