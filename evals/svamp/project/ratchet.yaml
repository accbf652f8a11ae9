harness:
  path: agent
  command: node solve.mjs
evals:
  cases: cases.csv
  grade: [{ type: number }]
  repeats: 1 # the agent asks at temperature 0, so a second repeat tells little
model:
  name: SmolLM2-1.7B-Instruct
  baseUrl: http://127.0.0.1:8080/v1
  maxOutputTokens: 700
proposer:
  contextTokens: 6000
concurrency: 1
