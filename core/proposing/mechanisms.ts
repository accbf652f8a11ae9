import type { Weakness } from "../records.ts";

export interface Mechanism {
  name: string;
  component: Weakness["component"];
  /** Written for the proposer. */
  how: string;
  /** `prose`: a prompt is all it takes. `steps`: it is for an agent that calls its model more than once. */
  prose?: true;
  steps?: true;
  /** It can make the agent cheaper. */
  saves?: true;
}

const of = (component: Mechanism["component"], rows: Omit<Mechanism, "component">[]) =>
  rows.map((row) => ({ ...row, component }));

/** With nothing else to go by, they are tried in this order: within a component, those that add model calls come last. */
export const MECHANISMS: Mechanism[] = [
  ...of("context", [
    {
      name: "state-rule",
      prose: true,
      how: "Add the rule or the distinction that the model lacks, or mend the one that misleads it. Say when it applies and what to do, next to the text that it bears on.",
    },
    {
      name: "add-examples",
      prose: true,
      how: "Show a few short examples of your own invention in the exact form wanted, from both sides of the line that the model misses. Small models follow examples given as earlier turns best.",
    },
    {
      name: "restate-task",
      how: "Add a line after the input that says again what is asked and in what form, so that it is the last thing that the model reads.",
    },
    {
      name: "supply-knowledge",
      how: "Put what the harness has and the model never sees (a policy, a schema, the valid values) into the request, or only the part of it that matches the input.",
    },
    {
      name: "prune-prompt",
      saves: true,
      prose: true,
      how: "Delete or reorder instructions that conflict, distract or bury the one that matters.",
    },
  ]),
  ...of("action", [
    {
      name: "constrain-output",
      saves: true,
      how: "Make a wrong form impossible or harmless: ask for a schema or a closed list, or parse and normalise the reply in code.",
    },
    {
      name: "guard-tool",
      steps: true,
      how: "Add middleware before a tool runs: put its arguments right, or refuse a call that breaks a rule and tell the model what to do instead.",
    },
    {
      name: "describe-tool",
      prose: true,
      steps: true,
      how: "Rewrite the description or the parameters of a misused tool: when to call it, the format of each argument, what must come first.",
    },
    {
      name: "add-tool",
      saves: true,
      steps: true,
      how: "Move work that the model does badly (arithmetic, dates, look-ups, a fixed run of calls) into a tool or into code, or remove a tool that only misleads.",
    },
  ]),
  ...of("control", [
    {
      name: "fix-code",
      how: "Mend a fault in the code that builds the request, reads the reply or ends the run: a crash, a lost message, a limit that is too tight, a wrong sampling setting.",
    },
    {
      name: "self-repair",
      how: "When a reply or an action fails in a way that code can see, send the error back to the model and let it try again, at most twice.",
    },
    {
      name: "break-loop",
      saves: true,
      steps: true,
      how: "Notice a repeated call, or steps without progress, and tell the model to change course. Near the step limit, make it finish.",
    },
    {
      name: "cut-calls",
      saves: true,
      steps: true,
      how: "Drop or merge model calls that decide nothing, and end the run as soon as the answer is known.",
    },
    {
      name: "plan-first",
      prose: true,
      how: "Have the model work in stages: pick out the facts or make a plan, then decide or act. See to it that only the final answer is printed.",
    },
  ]),
  ...of("observation", [
    {
      name: "shape-result",
      saves: true,
      steps: true,
      how: "Add middleware after a tool runs: cut noise, keep the part that is needed, label units and ids, and say what was left out.",
    },
    {
      name: "explain-error",
      steps: true,
      how: "Turn a raw error or an empty result into a message that says what went wrong and what a valid next step is.",
    },
    {
      name: "prepare-input",
      how: "Before the first call, clean the input or add facts that code can work out from it or from the environment.",
    },
  ]),
  ...of("state", [
    {
      name: "keep-notes",
      steps: true,
      how: "Have code keep what must not be forgotten (the goal, ids, what is done and what is left), and show it again at each step.",
    },
    {
      name: "remember-lessons",
      prose: true,
      how: "Write a general lesson into the memory or skill file that the agent loads, or add such a file and load it. Nothing written in one run reaches the next.",
    },
    {
      name: "compact-history",
      saves: true,
      steps: true,
      how: "Shorten old steps so that the task and the latest results stay in view, or stop a truncation that drops them.",
    },
  ]),
  ...of("verification", [
    {
      name: "check-answer",
      how: "Before the run ends, test the result in code against what the task itself states, or run its tests. If it falls short, go back once with the reason.",
    },
    {
      name: "self-check",
      prose: true,
      how: "Have the model hold its draft against the task and a short list of the usual slips, once, and keep the draft unless it names a definite mistake.",
    },
    {
      name: "best-of-n",
      how: "Sample three to five answers at a temperature above 0, and keep the majority's, or the one that passes a check. Only for steps without side effects; it multiplies their cost.",
    },
  ]),
];

export const mechanismNamed = (name: string | undefined) => MECHANISMS.find((each) => each.name === name);

/** Prompts and data, as opposed to code. */
export const isProse = (path: string) =>
  /\.(md|mdx|txt|rst|j2|jinja2?|prompt|tmpl|hbs|jsonl?|ya?ml|toml|csv)$/i.test(path);
