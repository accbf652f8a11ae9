import { join } from "node:path";
import fc from "fast-check";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { createLedger } from "../../adapters/store/ledger.ts";
import { openSqlite } from "../../adapters/store/sqlite.ts";
import { headProblems } from "../../core/audit/chain.ts";
import { ledgerProblems } from "../../core/audit.ts";
import { fold, foldOn } from "../../core/fold.ts";
import { entryHash } from "../../core/ledger.ts";
import { nextVersion, patchesIn } from "../../core/state.ts";
import { folderWith } from "../support/folder-with.ts";
import { seeded } from "./seeded.ts";

const pick = (list, n) => list[n % list.length];
const made = (state, fields) => [
  {
    type: "version-made",
    version: { name: nextVersion(state), tree: "t", parent: state.live?.name, patches: [], ...fields },
  },
];
const withStatus = (state, ...statuses) =>
  [...state.patches.values()].filter(({ status }) => statuses.includes(status));

/** What a cycle or a person can decide, each under the conditions that its command checks. `n` chooses among the records. */
const MOVES = {
  propose: (state) => [
    {
      type: "patch-proposed",
      patch: { id: `p${state.patches.size + 1}`, cycle: "c1", source: "submit", shown: [], lines: [] },
    },
  ],
  stage(state, n) {
    const patch = pick(withStatus(state, "proposed"), n)?.id;
    return patch ? [{ type: "patch-staged", cycle: "c1", patch, tree: patch, screen: {} }] : [];
  },
  reject(state, n) {
    const patch = pick(withStatus(state, "proposed", "staged"), n)?.id;
    return patch ? [{ type: "patch-rejected", patch, rejection: { stage: "review", reason: "" } }] : [];
  },
  promote: (state) =>
    state.stack.length ? made(state, { origin: "cycle", patches: state.stack.map(({ patch }) => patch) }) : [],
  force(state, n) {
    const patch = pick(withStatus(state, "proposed", "staged", "rejected", "rolled-back"), n)?.id;
    return patch ? made(state, { origin: "forced", patches: [patch] }) : [];
  },
  edit: (state, _n, message) => made(state, { origin: "edit", message }),
  revert(state, n) {
    const patch = pick([...patchesIn(state, state.live)], n);
    return patch ? made(state, { origin: "revert", reverts: [patch] }) : [];
  },
  rollBack(state, n, message) {
    const to = pick([...state.versions.keys()], n);
    return to === state.live.name ? [] : [{ type: "rolled-back", to, message }];
  },
};
const BEGINNING = [
  { type: "version-made", version: { name: "v1", tree: "t", origin: "initial", patches: [] } },
  { type: "cycle-started", cycle: { id: "c1", request: { kind: "run" }, snapshot: "s", replay: false } },
];

const anyText = fc.string({ unit: fc.constantFrom(..."a é\n\0'\"\\\u2028😀", "\ud800"), maxLength: 6 });
const move = fc.tuple(fc.constantFrom("propose", "propose", "stage", ...Object.keys(MOVES)), fc.nat(20), anyText);
const moves = (maxLength) => fc.array(move, { maxLength, size: "max" });
const decisionOf =
  ([name, n, text]) =>
  (state) =>
    MOVES[name](state, n, text);

function ledgerOf(all) {
  const entries = [];
  for (const decision of [() => BEGINNING, ...all.map(decisionOf)]) {
    const events = JSON.parse(JSON.stringify(decision(fold(entries))));
    const entry = { revision: entries.length + 1, key: `k${entries.length}`, at: "2026-01-01T00:00:00.000Z", events };
    if (events.length) entries.push({ ...entry, hash: entryHash(entries.at(-1)?.hash ?? "", entry) });
  }
  return entries;
}

test("invariant 8: after any decisions, a patch is promoted just when the live version holds it, and staged just when the stack does", () => {
  fc.assert(
    fc.property(moves(30), (all) => {
      const entries = ledgerOf(all);
      const before = JSON.stringify(entries);
      const state = fold(entries);
      const ids = (status) =>
        withStatus(state, status)
          .map(({ id }) => id)
          .sort();
      expect(state.versions.get(state.live.name)).toEqual(state.live);
      expect(ids("promoted")).toEqual([...patchesIn(state, state.live)].sort());
      expect(ids("staged")).toEqual(state.stack.map(({ patch }) => patch).sort());
      expect(JSON.stringify(entries)).toBe(before);
    }),
    seeded(100),
  );
});

test("after any decisions, folding on from an earlier state gives the whole fold and leaves that state alone", () => {
  fc.assert(
    fc.property(moves(30), fc.nat(), (all, n) => {
      const entries = ledgerOf(all);
      const head = entries.slice(0, n % entries.length);
      const earlier = fold(head);
      expect(foldOn(earlier, entries.slice(head.length))).toEqual(fold(entries));
      expect(earlier).toEqual(fold(head));
    }),
    seeded(100),
  );
});

test("an entry that is changed, dropped, doubled or moved shows, given the head", () => {
  const DAMAGE = [
    (entries, at) => entries.splice(at, 1),
    (entries, at) => entries.splice(at, 0, entries[at]),
    (entries, at) => entries.splice(at, 2, ...entries.slice(at, at + 2).reverse()),
    ...["key", "at", "hash"].map((field) => (entries, at) => Object.assign(entries[at], { [field]: "other" })),
    (entries, at) => Object.assign(entries[at].events[0], { more: 1 }),
  ];
  fc.assert(
    fc.property(moves(8), fc.nat(), fc.constantFrom(...DAMAGE), (all, n, damage) => {
      const whole = ledgerOf(all);
      const problems = (entries) => [...ledgerProblems(entries), ...headProblems(entries, whole.at(-1).hash)];
      expect(problems(whole)).toEqual([]);
      const damaged = structuredClone(whole);
      damage(damaged, n % whole.length);
      expect(problems(damaged).length > 0).toBe(JSON.stringify(damaged) !== JSON.stringify(whole));
    }),
    seeded(150),
  );
});

test("invariant 7: writers that race and repeat themselves make each decision once, on the state before it", async () => {
  const db = await openSqlite(join(folderWith({}), "store.db"));
  onTestFinished(() => db.destroy());
  for (const statement of ["drop trigger ledger_no_delete", "pragma synchronous = off"])
    await sql.raw(statement).execute(db);
  await fc.assert(
    fc.asyncProperty(fc.scheduler(), moves(8), async (scheduler, all) => {
      await db.deleteFrom("ledger").execute();
      const writers = [createLedger(db), createLedger(db), createLedger(db)];
      await writers[0].decide("begin", () => BEGINNING);
      const deciding = all.flatMap((each, n) =>
        [n, n + 1].map((writer) =>
          pick(writers, writer).decide(`k${n}`, (state) =>
            scheduler.schedule(Promise.resolve(decisionOf(each)(state))),
          ),
        ),
      );
      await scheduler.waitFor(Promise.all(deciding));

      const entries = await createLedger(db).entries();
      expect(ledgerProblems(entries)).toEqual([]);
      for (const [at, { key, events }] of [...entries.entries()].slice(1))
        expect(events).toEqual(decisionOf(all[key.slice(1)])(fold(entries.slice(0, at))));
      // These two always have something to decide.
      for (const [n, [name]] of all.entries())
        if (name === "edit" || name === "propose") expect(entries.filter(({ key }) => key === `k${n}`)).toHaveLength(1);
      for (const writer of writers) expect(await writer.state()).toEqual(fold(entries));
    }),
    seeded(20),
  );
});
