# Untested with a Docker engine. docs/install.md says how to use it.
FROM debian:12 AS build
COPY . /settle
RUN /settle/scripts/package

FROM debian:12-slim
COPY --from=build /settle/build/packages/settle_*.deb /tmp/
# A fixed number keeps volumes usable from one image to the next.
RUN groupadd --gid 9876 settle \
 && useradd --uid 9876 --gid settle --home-dir /var/lib/settle --shell /usr/sbin/nologin settle \
 && apt-get update \
 && apt-get install --yes --no-install-recommends /tmp/settle_*.deb curl \
 && rm -rf /var/lib/apt/lists/* /tmp/settle_*.deb

USER 9876:9876
WORKDIR /var/lib/settle
VOLUME /var/lib/settle
# It refuses to start without SETTLE_ADMIN_SECRET, SETTLE_ADMIN_SECRET_FILE or SETTLE_INSECURE.
ENV SETTLE_DATA=/var/lib/settle SETTLE_BIND=0.0.0.0
EXPOSE 8081 9800 9876 10909 10911 10912
HEALTHCHECK --start-period=5m CMD curl --fail --silent --insecure \
  "https://127.0.0.1:$((9800 + ${SETTLE_PORT_OFFSET:-0}))/healthz" || exit 1
ENTRYPOINT ["settle"]
CMD ["serve"]
