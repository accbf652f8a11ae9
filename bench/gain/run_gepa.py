"""Runs GEPA with its default settings. gepa.mjs answers its questions, a line of JSON each."""

import json
import sys

import gepa
from gepa.core.adapter import EvaluationBatch

# GEPA logs to stdout.
questions, sys.stdout = sys.stdout, sys.stderr


def ask(question, **details):
    print(json.dumps({"question": question, **details}), file=questions, flush=True)
    return json.loads(input())


def record(case, trial):
    """What GEPA's own adapter would show its reflection: the input, the reply, and feedback with the right answer."""
    verdict = "Right." if trial["right"] else f"Wrong: the reply was read as '{trial['output']}'."
    feedback = f"{verdict} The correct answer is '{case['expected']}'."
    return {"Inputs": case["input"], "Generated Outputs": trial["reply"], "Feedback": feedback}


class Harness:
    propose_new_texts = None

    def evaluate(self, batch, candidate, capture_traces=False):
        trials = ask("evaluate", prompt=candidate["prompt"], cases=batch)
        return EvaluationBatch(
            outputs=[trial["output"] for trial in trials],
            scores=[float(trial["right"]) for trial in trials],
            trajectories=list(map(record, batch, trials)) if capture_traces else None,
        )

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        return {"prompt": eval_batch.trajectories}


start = ask("start")
result = gepa.optimize(
    seed_candidate={"prompt": start["prompt"]},
    trainset=start["train"],
    valset=start["validation"],
    adapter=Harness(),
    reflection_lm=lambda prompt: ask("reflect", prompt=prompt),
    stop_callbacks=lambda state: ask("spent"),
)
ask("finish", prompt=result.best_candidate["prompt"], validation=result.val_aggregate_scores)
