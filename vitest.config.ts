import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

/** The files that take longest go first, so that no core is left idle at the end. */
const FIRST = [/demo/, /model-cycle|verdicts/, /\/e2e\//, /sandbox/, /./];
const rank = ({ moduleId }) =>
  FIRST.findIndex((pattern) => pattern.test(moduleId.slice(moduleId.lastIndexOf("/test/"))));

/** Loading the source is most of these files' time, and none minds what another leaves in the environment, so they share their processes. */
const SHARING = [
  "test/{core,properties,service,adapters/traces,adapters/graders}/**/*.test.ts",
  "test/adapters/gateway*.test.ts",
  "test/stored/projects.test.ts",
];

class SlowFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: "apart", include: ["test/**/*.test.ts"], exclude: SHARING } },
      { extends: true, test: { name: "sharing", include: SHARING, isolate: false } },
    ],
    // Tests start real servers and sandboxes. These limits catch a hang; they measure nothing.
    testTimeout: 240_000,
    hookTimeout: 300_000,
    // One more than two cores, since tests also wait: for a heartbeat to time out, or a schedule to fire.
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
  },
});
