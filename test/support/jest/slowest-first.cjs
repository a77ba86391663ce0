// With no timings from an earlier run, jest starts the largest files first. These are small, and take the longest.
const Sequencer = require("@jest/test-sequencer").default;

const SLOWEST = ["e2e/faults.test.ts", "examples.tf.test.ts", "upgrade/plans.tf.test.ts"];

module.exports = class extends Sequencer {
  async sort(tests) {
    const isSlow = ({ path }) => SLOWEST.some((name) => path.endsWith(name));
    return (await super.sort(tests)).sort((first, second) => isSlow(second) - isSlow(first));
  }
};
