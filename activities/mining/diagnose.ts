import type { Answer } from "../../adapters/model/structured.ts";
import { type Diagnosis, diagnosisSchema, verified } from "../../core/mining/diagnosis.ts";
import { type Material, withAlike, withUnexplained } from "../../core/mining/findings.ts";
import { minerQuestion } from "../../core/mining/question.ts";
import type { Weakness } from "../../core/records.ts";
import type { Question } from "../ask.ts";

export type AskMiner = (question: Question<Diagnosis>) => Promise<Answer<Diagnosis>>;

/** A question that is too long for the model is halved, down to this. */
const LEAST_ROOM = 1200;

/** Has the model group the failures. `shown`, `contrast` and `told` are what its last question held. */
export async function diagnose(ask: AskMiner, whole: Material, known: Weakness[], firstRoom: number, guided: boolean) {
  for (let room = firstRoom; ; ) {
    const { user, shown, contrast, told } = minerQuestion(whole, known, room);
    const material = { ...whole, shown, contrast };
    const answer = await ask({
      user,
      schema: diagnosisSchema(shown.length > 12 ? 8 : 4, guided && shown.length >= 4),
      takesPart: true,
      temperature: 0.3,
      review: (diagnosis) =>
        verified(diagnosis, material).length
          ? undefined
          : "No quote stands in the failure that it names. Copy each quote exactly.",
    });
    if ("value" in answer) {
      const findings = verified(answer.value, material).map((finding) => ({
        ...finding,
        sameAs: told.find(({ id }) => id === finding.sameAs)?.id,
      }));
      const shrunk = room < firstRoom;
      return { findings: withUnexplained(withAlike(findings, material), material), material, told, shrunk };
    }
    room = Math.floor(Math.min(room, user.length) / 2);
    if (!answer.tooLong || room < LEAST_ROOM) return { problem: answer.problem };
  }
}
