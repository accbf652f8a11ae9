import { GRADER_KINDS } from "../../core/config/graders.ts";

const PROMPTFOO_ASSERTION =
  /^(not-)?(equals|i?contains(-[a-z]+)?|regex|starts-with|is-(json|sql|xml|html|refusal|valid-[a-z-]+)|javascript|python|ruby|webhook|fn|eval|grade|similar|llm-rubric|g-eval|factuality|model-graded-[a-z]+|answer-relevance|context-[a-z]+|classifier|moderation|levenshtein|rouge-n|bleu|gleu|meteor|perplexity(-score)?|cost|latency|select-best|assert-set|word-count|finish-reason)$/;

function isPromptfooAssertion(type: string): boolean {
  return PROMPTFOO_ASSERTION.test(type);
}

export function unsupportedValue(key: string, value: string): string | undefined {
  if (key !== "evals.grade.type" || !isPromptfooAssertion(value)) return undefined;
  return `"${key}: ${value}" is not supported by this version of Ratchet. Use one of ${GRADER_KINDS.join(", ")}.`;
}
