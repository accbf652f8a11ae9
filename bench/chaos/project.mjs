import { spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { packageFile } from "../../dist/adapters/package.js";
import { trackFamily } from "./family.mjs";

export const QUEUES = { parcel: "shipping", invoice: "billing", password: "account", refund: "returns" };
export const CONCURRENCY = 2;
/** Dollars for a million tokens, either way. */
export const PRICE = 10;
const [TRAIN, HOLDOUT] = [16, 12];

// The agent is careless on purpose: it answers with whatever part of a reply it got, and fails when it cannot write.
// It streams for every second ticket, and puts the id of the reply on stderr, which ties a stored trial to the model's
// log. Under bash it waits for no other program, since no sandbox can tell the death of one from the harness's own
// doing. It leaves a child behind that never ends by itself, so a sandbox that is not cleared away shows.
const AGENT = String.raw`LC_ALL=C
read -r ticket
sleep 86400 </dev/null >/dev/null 2>&1 &
for file in prompt.txt topics.txt; do while IFS= read -r line; do prompt="$prompt$line "; done < $file; done
case "$ticket" in *[13579]x*) stream=true ;; *) stream=false ;; esac
body='{"model":"any","max_tokens":8,"stream":'$stream',"messages":[{"role":"system","content":"'$prompt'"},{"role":"user","content":"'$ticket'"}]}'
if [ "$BASH_VERSION" ]; then
  port=@{OPENAI_BASE_URL##*:}
  exec 3<>"/dev/tcp/127.0.0.1/@{port%%/*}"
  printf 'POST /v1/chat/completions HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %s\r\n\r\n%s' \
    "$OPENAI_API_KEY" "@{#body}" "$body" >&3
  read -r -d '' reply <&3
else
  reply=$(wget -qO- --header "Authorization: Bearer $OPENAI_API_KEY" --post-data "$body" "$OPENAI_BASE_URL/chat/completions")
fi
echo "$reply" > last-reply || exit 1
id=@{reply#*\"id\":\"}
echo "@{id%%\"*}" >&2
while rest=@{reply#*\"content\":\"}; [ "$rest" != "$reply" ]; do answer=$answer@{rest%%\"*}; reply=$rest; done
echo "$answer"
`.replaceAll("@{", "${");

function casesFile() {
  const rows = Array.from({ length: TRAIN + HOLDOUT }, (_, index) => {
    const [topic, queue] = Object.entries(QUEUES)[index % 4];
    return `k${index},ticket n${index + (index >> 2) * 11}x asks about my ${topic},${queue},${index < TRAIN ? "train" : "holdout"}\n`;
  });
  return `id,input,expected,split\n${rows.join("")}`;
}

/** Writes a project into `dir`, and runs the built command there as a user would, with `tmp` as its TMPDIR. */
export function makeProject({ dir, tmp, baseUrl, sandbox, budget, timeout, variables }) {
  const config = {
    harness: { path: "agent", command: `${sandbox.kind === "docker" ? "sh" : "bash"} agent.sh`, timeout },
    evals: { cases: "cases.csv", repeats: 1 },
    model: { name: "scripted", baseUrl, maxOutputTokens: 300, price: { input: PRICE, output: PRICE } },
    proposer: { patches: 3, timeout },
    concurrency: CONCURRENCY,
    sandbox,
    budget,
  };
  const files = {
    "ratchet.yaml": stringify(config),
    "cases.csv": casesFile(),
    "agent/agent.sh": AGENT,
    "agent/prompt.txt": "Route tickets.\n",
    "agent/topics.txt": "Know parcel.\n",
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
  mkdirSync(tmp, { recursive: true });

  // PATH is all that Temporal's server, git and the sandboxes' helpers inherit.
  const heirloom = join(dir, "no-programs");
  const { PATH, HOME, XDG_CACHE_HOME, RATCHET_CACHE_DIR } = process.env;
  const env = { PATH: `${PATH}:${heirloom}`, HOME, XDG_CACHE_HOME, RATCHET_CACHE_DIR, TMPDIR: tmp, ...variables };
  const family = trackFamily(heirloom);

  function start(...args) {
    const child = spawn(process.execPath, [packageFile("bin", "ratchet.js"), ...args], {
      cwd: dir,
      env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const said = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (said[name] += text));
    const ended = new Promise((resolve) => child.on("close", (code, signal) => resolve({ code, signal, ...said })));
    return { member: family.adopt(child.pid), child, ended };
  }
  return { dir, tmp, family, start, run: (...args) => start(...args).ended };
}
