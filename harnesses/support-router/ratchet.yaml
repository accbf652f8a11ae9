harness:
  path: agent
  command: node route.mjs
evals:
  cases: cases.csv
model:
  name: SmolLM2-1.7B-Instruct
  baseUrl: http://127.0.0.1:8080/v1
