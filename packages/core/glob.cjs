// Makes a bundler take tinyglobby's CommonJS build, which runs in a bundle of either format. Its ESM build reads
// `import.meta.url` as it loads, which a CommonJS bundle leaves undefined.
exports.globSync = require("tinyglobby").globSync
