FROM node:22-bookworm-slim AS leaflet
WORKDIR /ui
COPY ui/package.json ui/package-lock.json ./
RUN npm ci --omit=dev

FROM rust:1.95-bookworm AS build
WORKDIR /build
COPY Cargo.toml Cargo.lock README.md build.rs ./
COPY benches benches
COPY migrations migrations
COPY src src
COPY ui/src ui/src
# The binary embeds Leaflet if it is there, and the map then needs no CDN.
COPY --from=leaflet /ui/node_modules/leaflet/dist ui/node_modules/leaflet/dist
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/build/target \
    cargo build --release --locked && strip -o /nearhand target/release/nearhand

FROM debian:bookworm-slim
RUN useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin nearhand \
    && install -d -o nearhand -g nearhand /var/lib/nearhand
# For TLS to Redis and PostgreSQL.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /nearhand /usr/local/bin/
# Numeric, so that Kubernetes can tell that it is not root.
USER 10001:10001
ENV NEARHAND_LISTEN=0.0.0.0:8080 NEARHAND_DATA_DIR=/var/lib/nearhand
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=3s --start-period=30s CMD ["nearhand", "health"]
ENTRYPOINT ["nearhand"]
CMD ["serve"]
