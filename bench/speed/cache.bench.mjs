// The second of two evals. The model counts its own calls, so this does not rest on Ratchet's word.
import { askingFiles } from "./asking.mjs";
import { sendReply, withModel } from "./model.mjs";
import { mustBe, ratchet, withFolder } from "./project.mjs";

const CASES = 100;

export default async () => {
  let calls = 0;
  function answer(_request, response) {
    calls += 1;
    sendReply(response, "yes");
  }
  const [first, second] = await withModel(answer, (model) =>
    withFolder(askingFiles(model, { train: CASES }), async (dir) => {
      const first = await ratchet(dir, "eval");
      mustBe("The model calls of the first eval", calls, CASES);
      return [first, await ratchet(dir, "eval")];
    }),
  );
  const { passed, cached, spend } = second.result;
  mustBe("The cases that passed in the second eval", passed, CASES);
  return [
    {
      name: "A cached eval",
      target: "runs no trial",
      measured: `${spend.trials} trials, ${calls - CASES} model calls`,
      holds: spend.trials === 0 && calls === CASES && cached === CASES,
      detail: `${cached} of ${CASES} results came from the store, in ${second.seconds.toFixed(1)} s. The first eval took ${first.seconds.toFixed(1)} s.`,
    },
  ];
};
