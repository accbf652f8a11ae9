import { defineConfig } from "vitest/config";

// Vitest is only the runner here: it loads the tests' own servers, and clears up after them.
export default defineConfig({ test: { include: ["test/stored/record-*.ts"], testTimeout: 0, hookTimeout: 300_000 } });
