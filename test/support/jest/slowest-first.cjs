// Files with VMs go first: they mostly wait, and their timeouts suffer beside Terraform's tier, which only computes.
// That tier then keeps every core busy to the end. Within a tier jest starts the largest files first, unless it has
// timings from an earlier run.
const Sequencer = require("@jest/test-sequencer").default;

/** These are small, and take the longest. */
const SLOWEST = [
  "extended/faults.test.ts",
  "extended/acceptance.test.ts",
  "e2e/package.test.ts",
  "e2e/upgrade-from-release.test.ts",
  "compute/data-guards.tf.test.ts",
  "examples.tf.test.ts",
  "redeploy/token.tf.test.ts",
  "upgrade/plans.tf.test.ts",
];

module.exports = class extends Sequencer {
  async sort(tests) {
    const rank = ({ path }) => 2 * path.endsWith(".tf.test.ts") + !SLOWEST.some((name) => path.endsWith(name));
    return (await super.sort(tests)).sort((first, second) => rank(first) - rank(second));
  }
};
