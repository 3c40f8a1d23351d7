# The root file systems under Docker or Podman. mizan builds each on first use, and again when this file changes.

ARG RUST_IMAGE=docker.io/library/rust:1.95.0-slim-bookworm
ARG DEBIAN_IMAGE=docker.io/library/debian:bookworm-slim

FROM ${RUST_IMAGE} AS rust
# Only the compiler and cargo go on: no rustup, no clippy, no miri.
RUN sysroot="$(rustc --print sysroot)" \
    && mkdir -p /toolchain/bin \
    && cp "$sysroot/bin/cargo" "$sysroot/bin/rustc" "$sysroot/bin/rustdoc" /toolchain/bin/ \
    && cp -R "$sysroot/lib" /toolchain/lib \
    && chmod -R a=rX /toolchain

# For an attempt.
FROM ${DEBIAN_IMAGE} AS sandbox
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

# For verifying labels and proofs. No agent runs in it.
FROM sandbox AS checkers
USER 0:0
RUN export PATH="$PATH:/usr/sbin:/sbin" \
    && apt-get update \
    && apt-get install -y --no-install-recommends valgrind \
    && rm -rf /var/lib/apt/lists/*
USER 65534:65534
