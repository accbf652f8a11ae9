import type { Operation } from "./operation.ts";
import { cycleOperations } from "./operations/cycles.ts";
import { decisionOperations } from "./operations/decisions.ts";
import { deliveryOperations } from "./operations/deliver.ts";
import { inspectOperations } from "./operations/inspect.ts";
import { measureOperations } from "./operations/measure.ts";
import { serviceOperations } from "./operations/service.ts";
import { setupOperations } from "./operations/setup.ts";
import { traceOperations } from "./operations/traces.ts";
import { restore, upkeepOperations } from "./operations/upkeep.ts";

// Each imports its service when it runs, as a command does.

/** These make a project or replace its store, so they take none that is open. */
export const ALONE = { ...setupOperations, restore };

/** By their commands. */
export const ON_PROJECT: Record<string, Operation> = {
  ...inspectOperations,
  ...measureOperations,
  ...cycleOperations,
  ...decisionOperations,
  ...deliveryOperations,
  ...traceOperations,
  ...serviceOperations,
  ...upkeepOperations,
};
