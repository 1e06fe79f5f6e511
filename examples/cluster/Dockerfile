# examples/dev-stack in a container. From the root of the repository:
#
#   npm pack
#   docker build -t shop -f examples/cluster/Dockerfile .
#   docker run -d --name shop shop
#   ptyard --host docker://shop
#
# ptyard needs glibc, so an Alpine image will not do.
ARG BASE=node:24-slim
FROM $BASE

COPY ptyard-*.tgz /tmp/
RUN npm install -g /tmp/ptyard-*.tgz && rm /tmp/ptyard-*.tgz

USER node
COPY --chown=node examples/dev-stack /home/node/shop
WORKDIR /home/node/shop

# As process 1, ptyard reaps orphans, and stops the stack in order at SIGTERM.
CMD ["ptyard", "up", "--plain"]
