FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path harness --root /out

# It keeps a shell, which GitLab jobs and the Kubernetes Job need.
FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/bin/gatevet /usr/local/bin/
RUN useradd --uid 10001 --create-home gatevet
USER 10001
WORKDIR /home/gatevet
ENTRYPOINT ["gatevet"]
CMD ["--help"]
