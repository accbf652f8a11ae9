import { readdirSync, readFileSync } from "node:fs";

const pids = () => readdirSync("/proc").map(Number).filter(Boolean);

function read(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

/** Undefined for one that has ended. An id is reused, so `born` belongs to a process's name. */
function statOf(pid) {
  const text = read(pid, "stat");
  const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
  return text && !"ZX".includes(fields[0]) ? { pid, parent: Number(fields[1]), born: fields[19] } : undefined;
}

export const argsOf = ({ pid }) => read(pid, "cmdline").split("\0");

export const isAlive = ({ pid, born }) => statOf(pid)?.born === born;

/** Whether it was there to be killed. */
export function kill(member) {
  try {
    return isAlive(member) && process.kill(member.pid, "SIGKILL");
  } catch {
    return false;
  }
}

/**
 * The processes that descend from one round's commands; no other is ever signalled. An orphan stays a member. One that
 * was orphaned before it was seen is known by `heirloom`, a text that only those commands have in their environment.
 */
export function trackFamily(heirloom) {
  const members = new Map();
  const ever = new Set();
  // What runs already is none of its business.
  let strangers = new Set(pids());

  function list() {
    for (const member of members.values()) if (!isAlive(member)) members.delete(member.pid);
    const present = pids();
    const fresh = present.filter((pid) => !members.has(pid) && !strangers.has(pid)).flatMap((pid) => statOf(pid) ?? []);
    for (const each of fresh) if (read(each.pid, "environ").includes(heirloom)) members.set(each.pid, each);
    for (let before = -1; before < members.size; ) {
      before = members.size;
      for (const each of fresh) if (members.has(each.parent)) members.set(each.pid, each);
    }
    for (const pid of members.keys()) ever.add(pid);
    strangers = new Set(present.filter((pid) => !members.has(pid)));
    return [...members.values()].map((member) => ({ ...member, args: argsOf(member) }));
  }

  return {
    list,
    /** The ids of all that have been seen, living or not. */
    ever: () => [...ever].map((pid) => ({ pid })),
    adopt(pid) {
      const member = statOf(pid);
      if (member) members.set(pid, member);
      return member;
    },
    /** The members that these started, and so on down. */
    below(roots, all = list()) {
      const children = all.filter(({ parent }) => roots.some(({ pid }) => pid === parent));
      return children.length ? [...children, ...this.below(children, all)] : [];
    },
  };
}
