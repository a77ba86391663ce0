const shared = {
  transform: { "\\.ts$": "ts-jest" },
  moduleNameMapper: { "^cdktf-container-vm$": "<rootDir>/src/index.ts" },
  modulePathIgnorePatterns: ["<rootDir>/.tools", "<rootDir>/lib"],
};

module.exports = {
  testTimeout: 300_000,
  testSequencer: "<rootDir>/test/support/slowest-first.cjs",
  projects: [
    {
      ...shared,
      displayName: "unit",
      testMatch: ["<rootDir>/test/**/*.test.ts"],
      testPathIgnorePatterns: ["\\.tf\\.test\\.ts$", "<rootDir>/test/e2e/"],
    },
    { ...shared, displayName: "terraform", testMatch: ["<rootDir>/test/**/*.tf.test.ts"] },
    { ...shared, displayName: "e2e", testMatch: ["<rootDir>/test/e2e/**/*.test.ts"] },
  ],
};
