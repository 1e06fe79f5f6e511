# yaml-language-server: $schema=../../packages/core/ptyard.schema.json
#
# Run `ptyard up` in this folder. It needs nothing but Node.
processes:
  migrate:
    command: [node, migrate.js]
    ready: completed

  server:
    command: [node, server.js]
    dependsOn: [migrate]
    ready: { log: "listening on http://" }
    health: { exec: [node, ping.js], interval: 10s }
    restart: on-failure
    watch: [server.js]

  worker:
    command: [node, worker.js]
    dependsOn: [server]
    restart: { policy: always, max: 10, within: 1m }
    stop: { signal: SIGINT, grace: 5s }
