# The root file system of an attempt under Docker or Podman. mizan builds it on first use, and again when this file changes.

FROM docker.io/library/rust:1.95.0-slim-bookworm AS rust
# Only the compiler and cargo go on: no rustup, no clippy, no miri.
RUN sysroot="$(rustc --print sysroot)" \
    && mkdir -p /toolchain/bin \
    && cp "$sysroot/bin/cargo" "$sysroot/bin/rustc" "$sysroot/bin/rustdoc" /toolchain/bin/ \
    && cp -R "$sysroot/lib" /toolchain/lib \
    && chmod -R a=rX /toolchain

FROM docker.io/library/debian:bookworm-slim
# A linker, what common -sys crates look for, and tools for reading code.
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        g++ gcc libc6-dev make pkg-config libsqlite3-dev libssl-dev zlib1g-dev \
        file git jq patch procps python3 ripgrep tree xxd \
    && rm -rf /var/lib/apt/lists/*
COPY --from=rust /toolchain /usr/local/cargo
ENV PATH=/usr/local/cargo/bin:/usr/bin:/bin
USER 65534:65534
WORKDIR /workspace
