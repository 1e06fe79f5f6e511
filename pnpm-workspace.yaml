packages:
  - packages/*
  - examples
  - test

# They ship their binaries in packages, so no install script (and no compiler) is needed.
allowBuilds:
  esbuild: false
  koffi: false
  node-pty: false

# scripts/setup.js decides when to install.
verifyDepsBeforeRun: false
