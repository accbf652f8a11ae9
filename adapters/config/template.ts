import { stringify } from "yaml";

export interface Draft {
  path: string;
  command: string;
  cases: string;
  grader: "equals" | "number";
  model?: string;
  trials: number;
  caseCount: number;
}

const scalar = (value: string) => stringify(value, { lineWidth: 0 }).trimEnd();

/** A first config, short enough to read in one go. */
export function configText(draft: Draft): string {
  const model = draft.model
    ? `model:
  name: ${scalar(draft.model)}
  # baseUrl: http://127.0.0.1:8080/v1 # default: OPENAI_BASE_URL, then OpenAI
  # price: {input: 0.40, output: 1.60} # dollars per million tokens; budget.usd needs it`
    : `# Add this if the agent calls a model:
# model:
#   name: gpt-4.1-mini`;
  return `# Check this file with \`ratchet validate\`.
harness:
  path: ${scalar(draft.path)} # the folder that is versioned and patched
  command: ${scalar(draft.command)} # runs in a copy of it: the input on stdin, the answer on stdout
  # editable: ["prompts/**"] # default: all but dependency files and dotfiles

evals:
  cases: ${scalar(draft.cases)}
  grade: [{type: ${draft.grader}}] # equals, contains or number

${model}

budget:
  trials: ${draft.trials} # fits one cycle on ${draft.caseCount} cases
`;
}
