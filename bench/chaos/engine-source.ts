import { testEngine } from "../../test/support/docker.ts";

// Vite loads this for engine.mjs, since Node 20 reads no TypeScript. Its loader is closed once the file has run.
export { BUSYBOX } from "../../test/support/docker.ts";
export const engine = await testEngine();
