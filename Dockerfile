# The image for `kubecnfm matrix --engine kubernetes`. Build it in a checkout: docker build --tag IMAGE .
FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm ci && npm pack --ignore-scripts --pack-destination /tmp

FROM node:22-bookworm-slim
# tini passes signals on, and reaps the processes that a local cluster leaves to PID 1.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates tini \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /tmp/kubecnfm-*.tgz /tmp/
RUN npm install --global /tmp/kubecnfm-*.tgz && rm -rf /tmp/kubecnfm-*.tgz /root/.npm
# A Job mounts an empty volume here, so any user id will do, and so will a read-only root.
RUN install --directory --owner=1000 /kubecnfm/work
ENV XDG_CACHE_HOME=/kubecnfm/work/cache XDG_STATE_HOME=/kubecnfm/work/state TMPDIR=/kubecnfm/work
WORKDIR /kubecnfm/work
USER 1000
ENTRYPOINT ["tini", "--", "kubecnfm"]
