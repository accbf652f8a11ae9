import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isAlive, kill } from "./family.mjs";
import { CONCURRENCY } from "./project.mjs";

const isHost = ({ args }) => args[1]?.endsWith("/host.js");
const isTemporal = ({ args }) => basename(args[0]) === "temporal";
/** The shell that starts it, the wrapper, its process 1, the harness, or the founder of a network. */
const isSandbox = ({ args }) =>
  args.join("") === "/bin/sh" || basename(args[0]) === "bwrap" || args.some((arg) => arg.endsWith("agent.sh"));

/** Finds what a point is to kill, among the processes of one round and the containers that those own. */
export function createVictims({ project, store, user, fleet, engine, random }) {
  const { family, dir } = project;
  const pick = (items) => items[random.below(items.length)];
  const alive = (member) => (member && isAlive(member) ? [member] : []);
  // A second host may be on its way to finding that the first has the lock. A fork looks like its parent at first.
  const hosts = (all) => all.filter(isHost).filter((each, _, found) => !found.some(({ pid }) => pid === each.parent));

  const isUnderWay = () => store.ledger().some(({ key }) => key === "c1:base");

  function hasLogged({ pid }, message) {
    try {
      return new RegExp(`"pid":${pid},.*"${message}"`).test(readFileSync(join(dir, ".ratchet", "host.log"), "utf8"));
    } catch {
      return false;
    }
  }

  /** `doomed` has to end with the victims, and `inFlight` trials may be cut off. Undefined when there is no victim. */
  const blow = (victims, doomed, inFlight) =>
    victims.length ? { strike: async () => victims.map(kill).some(Boolean), doomed, inFlight } : undefined;
  const withAllBelow = (members, all) => [...members, ...family.below(members, all)];
  /** A host tries again when its server dies in starting. */
  const endingWithServer = (all) =>
    hosts(all).flatMap((host) =>
      hasLogged(host, "host started") ? withAllBelow([host], all) : family.below([host], all),
    );

  const finders = {
    // The host is meant to outlive its command.
    cli: () => blow(alive(user.command()), [], 0),
    host: (all) => blow(hosts(all), withAllBelow(hosts(all), all), CONCURRENCY),
    "cli and host": (all) =>
      hosts(all).length && blow([...alive(user.command()), ...hosts(all)], withAllBelow(hosts(all), all), CONCURRENCY),
    worker: (all) => blow(alive(fleet.worker()), withAllBelow(alive(fleet.worker()), all), CONCURRENCY),
    // A host ends with its own server. It outlasts any other, though a lane that is timed out is cut off.
    // One that is away as a cycle begins is rightly taken for a wrong address.
    temporal: (all) =>
      fleet
        ? isUnderWay() && blow(alive(fleet.server()), [], 2 * CONCURRENCY)
        : blow(all.filter(isTemporal), endingWithServer(all), CONCURRENCY),
    async sandbox(all) {
      if (!engine) {
        const found = all.filter(isSandbox);
        const one = found.length ? [pick(found)] : [];
        return blow(one, withAllBelow(one, all), 1);
      }
      const running = (await engine.containersOf(all)).filter(({ State }) => State === "running");
      return running.length && { strike: () => engine.kill(pick(running)), doomed: [], inFlight: 1 };
    },
  };

  return {
    find: (victim) => finders[victim](family.list()),
    /** Undefined while there is no host. */
    hostIsReady() {
      const found = hosts(family.list());
      return found.length ? found.some((host) => hasLogged(host, "host ready")) : undefined;
    },
    /** The first part of a host's start only loads code. */
    hostHasServer: () => Boolean(fleet) || family.list().some(isTemporal),
  };
}
