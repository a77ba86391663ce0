const { transformSync } = require("esbuild");

const FOR_JEST = { loader: "ts", format: "cjs", target: "node20", sourcemap: true, banner: '"use strict";' };

exports.process = (source, sourcefile, options) =>
  // ts-jest is ten times slower, but moves `jest.mock` above the imports.
  source.includes("jest.mock(")
    ? require("ts-jest").default.createTransformer().process(source, sourcefile, options)
    : transformSync(source, { ...FOR_JEST, sourcefile, supported: { "dynamic-import": false } });
