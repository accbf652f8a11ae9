import { isDeepStrictEqual } from "node:util";

// Each check takes what has been seen of a round, and gives a sentence for each thing that is wrong.

const ends = (ledger) => ledger.flatMap(({ events }) => events).filter(({ type }) => type === "cycle-ended");

function verifyPasses({ verify }) {
  return verify.ok === true ? [] : (verify.problems ?? [verify.error?.message ?? "It printed no result."]);
}

/** Before the first sync there is no version. After it, the newest is the live one, since nothing is rolled back. */
function oneVersionLive({ versions, hadVersion }) {
  if (!Array.isArray(versions)) return [`\`ratchet versions\` failed: ${versions.error?.message}`];
  if (versions.length === 0 && !hadVersion) return [];
  const live = versions.filter((each) => each.live).map((each) => each.version);
  return isDeepStrictEqual(live, [`v${versions.length}`]) ? [] : [`Of ${versions.length} versions, live: [${live}].`];
}

/**
 * By the store, a finished trial stays as it was first seen. By the model's log, each answer is in one stored trial,
 * but for those that were in flight at a fault, and a question whose trials are all stored is not asked again.
 */
function noTrialRanAgain({ trials, earlier, calls, faults, calm, over }) {
  const now = new Map(trials.map((trial) => [trial.name, trial]));
  const problems = earlier
    .filter((trial) => trial.status !== "error" && !isDeepStrictEqual(now.get(trial.name), trial))
    .map(({ name }) => `The finished trial ${name} was lost or replaced.`);

  const byReply = new Map(trials.filter(({ status }) => status !== "error").map((trial) => [trial.reply, trial]));
  const asked = calls.filter(({ role }) => role === "agent");
  for (const call of asked) {
    const stored = asked.filter(
      ({ id, question }) => question === call.question && Date.parse(byReply.get(id)?.at) < call.askedAt,
    );
    const needed = calm.calls.filter(({ question }) => question === call.question).length;
    if (needed > 0 && stored.length >= needed) problems.push(`${call.id} asked what ${stored.at(-1).id} had finished.`);
  }

  const wasted = new Map();
  for (const { id, answeredAt } of asked) {
    if (!answeredAt || byReply.has(id)) continue;
    const fault = faults.find((each) => each.until >= answeredAt && (wasted.get(each) ?? 0) < each.inFlight);
    if (fault) wasted.set(fault, (wasted.get(fault) ?? 0) + 1);
    else if (over) problems.push(`${id} is in no stored trial, and no fault cut its trial off.`);
  }
  return problems;
}

function budgetHeld({ calls, trials, chargedUsd, budget }) {
  const billed = calls.reduce((total, { usd }) => total + usd, 0);
  const dollars = (usd) => `$${usd.toFixed(5)}`;
  return [
    billed > budget.usd + 1e-9 && `The model billed ${dollars(billed)}, over the budget of ${dollars(budget.usd)}.`,
    billed > chargedUsd + 1e-9 && `The model billed ${dollars(billed)}, and the store counts ${dollars(chargedUsd)}.`,
    trials.length > budget.trials && `${trials.length} trials ran, over the budget of ${budget.trials}.`,
  ].filter(Boolean);
}

const nothingLeft = ({ leftovers }) => leftovers.map((what) => `Still there: ${what}`);

/** The model always gives a question the same answer, so a trial can only end as it did in the undisturbed run. */
function noFaultScored({ trials, calm }) {
  const expected = new Map(calm.trials.map(({ name, status }) => [name, status]));
  return trials
    .filter(({ name, status }) => status !== "error" && status !== (expected.get(name) ?? status))
    .map(({ name, status, reason }) => `${name} is a ${status} (${reason}), and was a ${expected.get(name)}.`);
}

/** What a decision says, without the times and the money, which faults do change, or the trials that it read. */
function verdictOf({ key, events }) {
  const said = events.map(({ type, patch, rejection, screen, rehearsal, verdict, version, end, baseline, note }) => ({
    ...{ type, rejection, screen, rehearsal, verdict, note, score: baseline?.score, outcome: end?.outcome },
    patch: patch?.tree ?? patch,
    version: version && [version.name ?? version, version.tree],
  }));
  // A suite's hash covers the model's port and the sandbox.
  return JSON.stringify([key, said], (name, value) => (name === "suite" ? undefined : value));
}

/** An `apply` that is cut off is begun again, or found to be done. What counts of it is the folder. */
function decisionsIn(ledger) {
  const reported = ledger.findIndex(({ key }) => key.endsWith(":reported"));
  const isOfApply = ({ events }) => events.every(({ type }) => type === "apply-begun" || type === "folder-synced");
  return ledger.filter((entry, index) => reported < 0 || index <= reported || !isOfApply(entry));
}

/** A call that a fault cuts off costs money, so a dollar budget that binds may end the search at another place. */
function verdictsMatch({ ledger, calm, over, dollarsBind }) {
  const [ours, theirs] = [ledger, calm.ledger].map((entries) => decisionsIn(entries).map(verdictOf));
  const outOfMoney = ({ key, events }) =>
    key.endsWith(":cut-short") || ends([{ events }])[0]?.end.outcome === "budget-exhausted";
  const cut = dollarsBind ? ledger.findIndex(outOfMoney) : -1;
  const length = cut >= 0 ? cut : over ? Math.max(ours.length, theirs.length) : ours.length;
  const index = Array.from({ length }, (_, at) => at).find((at) => ours[at] !== theirs[at]);
  const failure = ends(ledger).find(({ end }) => end.outcome === "failed" || end.outcome === "cancelled");
  return [
    failure && `The cycle ended as ${failure.end.outcome}: ${failure.end.reason}`,
    index !== undefined &&
      `Decision ${index + 1} is ${ours[index] ?? "missing"}, and was ${theirs[index] ?? "missing"}.`,
  ].filter(Boolean);
}

function folderDelivered({ over, folder, checkout }) {
  if (!over) return [];
  return Object.keys({ ...checkout, ...folder })
    .filter((name) => folder[name] !== checkout[name])
    .map((name) => `After \`apply\`, ${name} is not as in the live version.`);
}

export const CHECKS = {
  "verify passes": verifyPasses,
  "one version is live": oneVersionLive,
  "no finished trial ran again": noTrialRanAgain,
  "the budget held": budgetHeld,
  "no process or container is left": nothingLeft,
  "no fault was scored": noFaultScored,
  "the verdicts match": verdictsMatch,
  "the folder is the live version": folderDelivered,
};

export const problemsIn = (seen) =>
  Object.entries(CHECKS).flatMap(([check, problemsOf]) => problemsOf(seen).map((problem) => ({ check, problem })));
