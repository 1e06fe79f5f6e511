packages:
  - packages/*
  - examples
  - test

# Both ship their binaries inside the package, so no install script (and no compiler) is needed.
allowBuilds:
  esbuild: false
  node-pty: false

# scripts/setup.js decides when to install.
verifyDepsBeforeRun: false
