const { readdirSync, readFileSync } = require("node:fs");
const { join } = require("node:path");

/** The test files that keep some of their cases for the extended tier. */
const WITH_MATRIX = readdirSync(join(__dirname, "test"), { recursive: true })
  .filter((file) => file.endsWith(".test.ts"))
  .filter((file) => readFileSync(join(__dirname, "test", file), "utf8").includes("/support/matrix"));

/** Slow files that stay beside their subject, and run only in the extended tier. */
const EXTENDED_ONLY = [
  "acceptance/ending.tf",
  "compute/artifact-registry.tf",
  "compute/group-canary.tf",
  "compute/group-changes.tf",
  "compute/group-inputs.tf",
  "compute/machine-settings.tf",
  "compute/plan-passwords.tf",
  "compute/plan-size.tf",
  "compute/plan-text.tf",
  "compute/refused-changes.tf",
  "compute/secret-grants.tf",
  "compute/tokens.tf",
  "compute/vm-disks.tf",
  "container/image-lock.tf",
  "container/revision.tf",
  "e2e/commands",
  "e2e/day-two",
  "e2e/disks-existing",
  "e2e/files-and-images",
  "e2e/group-crash",
  "e2e/group-stateful",
  "e2e/images",
  "e2e/options-and-checks",
  "e2e/package",
  "e2e/replace",
  "e2e/services-data",
  "e2e/upgrade",
  "e2e/upgrade-mid-deploy",
  "e2e/vm-own-instance",
  "examples.tf",
  "modules/calling.tf",
  "modules/migration-import.tf",
  "redeploy/konlet/gcloud.tf",
  "redeploy/runner-check.tf",
  "redeploy/scripts/busybox.tf",
  "redeploy/token.tf",
  "upgrade/plans.tf",
  "upgrade/token.tf",
].map((name) => `${name}.test.ts`);

const inTest = (file) => `<rootDir>/test/${file}`;
const testPathIgnorePatterns = EXTENDED_ONLY.map(inTest);

/** Packages that are ES modules, or load one with `import()`. Jest runs neither until it is turned into CommonJS. */
const ES_MODULES = [
  ...["@exodus/bytes", "markdown-table", "memoize", "mimic-function", "p-map"],
  ...["gaxios", "node-fetch", "data-uri-to-buffer", "fetch-blob", "formdata-polyfill"],
];

const shared = {
  transform: { "\\.[jt]s$": "<rootDir>/test/support/jest/strip-types.cjs" },
  transformIgnorePatterns: [`/node_modules/(?!${ES_MODULES.join("/|")}/)`],
  moduleNameMapper: {
    "^cdktf-container-vm$": "<rootDir>/src/index.ts",
    "^archiver$": "<rootDir>/test/support/jest/no-archiver.cjs",
    "^\\./(tokens/)?(private/)?stack-trace$": "<rootDir>/test/support/jest/no-stack-trace.cjs",
  },
  // Looking up a global is slow in jest's contexts.
  sandboxInjectedGlobals: ["Array", "JSON", "Math", "Number", "Object", "String"],
  modulePathIgnorePatterns: ["<rootDir>/.tools", "<rootDir>/lib"],
};

module.exports = {
  // Only to end a test that hangs. On a busy machine one with several applies takes minutes.
  testTimeout: 600_000,
  testSequencer: "<rootDir>/test/support/jest/slowest-first.cjs",
  projects: [
    {
      ...shared,
      displayName: "unit",
      testMatch: ["<rootDir>/test/**/*.test.ts"],
      testPathIgnorePatterns: ["\\.tf\\.test\\.ts$", "<rootDir>/test/(e2e|extended)/"],
    },
    { ...shared, displayName: "terraform", testMatch: ["<rootDir>/test/**/*.tf.test.ts"], testPathIgnorePatterns },
    { ...shared, displayName: "e2e", testMatch: ["<rootDir>/test/e2e/**/*.test.ts"], testPathIgnorePatterns },
    {
      ...shared,
      displayName: "extended",
      testMatch: ["extended/*.test.ts", ...EXTENDED_ONLY, ...WITH_MATRIX].map(inTest),
      globals: { EXTENDED_ONLY },
    },
  ],
};
