import type { State } from "../state.ts";

function mapped<T>(records: Map<string, T>, copy: (record: T) => T): Map<string, T> {
  const copies = new Map<string, T>();
  for (const [id, record] of records) copies.set(id, copy(record));
  return copies;
}

const shallow = <T>(value: T) => (value instanceof Map ? new Map(value) : Array.isArray(value) ? [...value] : value);

/** A state that can be folded on while the first stays as it is. They share all that no event changes in place. */
export function copyOf({ patches, cycles, sightings, tests, canaries, deliveries, stackAge, ...rest }: State): State {
  return {
    ...(Object.fromEntries(Object.entries(rest).map(([name, value]) => [name, shallow(value)])) as typeof rest),
    patches: mapped(patches, (patch) => ({ ...patch })),
    cycles: mapped(cycles, (cycle) => ({ ...cycle, patches: [...cycle.patches], notes: [...cycle.notes] })),
    sightings: mapped(sightings, (history) => [...history]),
    tests: tests.map((test) => ({ ...test })),
    canaries: canaries.map((canary) => ({ ...canary })),
    deliveries: deliveries.map((delivery) => ({ ...delivery })),
    stackAge: { ...stackAge },
  };
}
