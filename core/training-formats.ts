export const TRAINING_FORMATS = ["rewards", "sft", "dpo", "openai-dpo", "kto"] as const;
export type TrainingFormat = (typeof TRAINING_FORMATS)[number];
