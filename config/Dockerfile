# A public relay, to put behind an HTTPS proxy. In a clone:
#
#   docker build --file config/Dockerfile --tag skapi-relay .
#   docker run --detach --name relay --restart unless-stopped --publish 127.0.0.1:8080:8080 \
#     --volume skapi-relay:/data skapi-relay --url wss://relay.example.com
#   docker exec relay skapi relay key add me

FROM node:24-bookworm AS build
COPY .git /source/.git
# The package is built from the last commit, so nothing else in the clone reaches the image.
RUN mkdir /package && cd /package && npm pack git+file:///source && mv skapi-*.tgz skapi.tgz

FROM node:24-bookworm-slim
RUN --mount=from=build,source=/package,target=/package \
    npm install --global /package/skapi.tgz && npm cache clean --force && \
    install --directory --owner node --group node /data
USER node
ENV SKAPI_RELAY_DIR=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:8080/health').then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["skapi", "relay", "--host", "0.0.0.0", "--port", "8080"]
