import type { Compilable, CompiledQuery } from "kysely";
import type { Database } from "./schema.ts";

class StandIn {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }
}

/**
 * Builds a frequent write once, since the query builder takes longer than the database. `build` gets stand-ins, which it
 * may pass on as values and must not compute with. The function that is returned gives the number of rows changed.
 */
export function compiledOnce<Values extends object>(build: (values: Values) => Compilable) {
  let query: CompiledQuery | undefined;
  return async (tx: Database, values: Values): Promise<number> => {
    query ??= build(
      Object.fromEntries(Object.keys(values).map((name) => [name, new StandIn(name)])) as Values,
    ).compile();
    const parameters = query.parameters.map((each) =>
      each instanceof StandIn ? values[each.name as keyof Values] : each,
    );
    return Number((await tx.executeQuery({ ...query, parameters })).numAffectedRows ?? 0);
  };
}
