import { type Finding, markOf, matchAt, WORD_START } from "./finding.ts";
import { digitsOf, phoneMark } from "./numbers.ts";

/** Each key's first characters, and what must follow them. core/check/secrets.ts has narrower ones for patches. */
const KEYS: [start: string, rest: RegExp][] = [
  // The unbroken run tells a key from a name such as sk-learn-text-classifier.
  ["sk-", /(?=[\w-]{0,200}?[A-Za-z0-9]{16}|(?:proj|ant|lf|live|test|or)-)[\w-]{16,}/],
  ["[sr]k_", /(?:live_|test_)[A-Za-z0-9]{16,}/],
  ["A[KS]IA", /[A-Z0-9]{16}\b/],
  ["gh[pousr]_", /[A-Za-z0-9]{30,}/],
  ["github_pat_", /\w{40,}/],
  ["glpat-", /[\w-]{20,}/],
  ["AIza", /[\w-]{30,}/],
  ["ya29\\.", /[\w.-]{30,}/],
  ["xox[abeprs]-", /\d[\w-]{10,}/],
  ["(?:hf_|npm_|gsk_|xai-|pplx-|r8_|whsec_)", /[A-Za-z0-9]{30,}/],
  ["lsv2_", /\w{30,}/],
  ["SG\\.", /[\w-]{16,}\.[\w-]{16,}/],
  ["(?:tvly-|pypi-Ag)", /[\w-]{24,}/],
  ["hooks\\.slack\\.com/", /(?:services|workflows|triggers)\/[\w/]{20,}/],
  ["eyJ", /[\w-]{10,}\.eyJ[\w-]{4,}\.[\w-]{10,}/],
  [
    "-----BEGIN",
    /[A-Z ]{1,21}PRIVATE KEY[A-Z ]{0,6}-----(?:[\w+/=\s:,]|\\+[nr/]|-(?!-)){0,20000}(?:-----END[A-Z ]+-----)?/,
  ],
];
const KEY_START = new RegExp(KEYS.map(([start]) => start).join("|"), "g");
const KEY = new RegExp(`${WORD_START}(?:${KEYS.map(([start, rest]) => start + rest.source).join("|")})`, "y");

/** As in `AZURE_KEY=` and `?key=`. Many a harmless field is named a key, so only a long unbroken value counts. */
const ASSIGNED = /(?<=key)=(?:\\*["'])?([A-Za-z0-9+/]{32,4000}==?|[A-Za-z0-9]{32,4000}(?![\w./-]))/iy;

/** Keys that show what they are by their first characters, or by the name that they are assigned to. */
export function findKeys(text: string, found: Finding[]): void {
  for (let at = text.indexOf("="); at >= 0; at = text.indexOf("=", at + 1)) {
    const key = matchAt(ASSIGNED, text, at)?.[1];
    if (key)
      found.push({ start: ASSIGNED.lastIndex - key.length, end: ASSIGNED.lastIndex, mark: markOf("secret", key) });
  }
  KEY_START.lastIndex = 0;
  for (let start = KEY_START.exec(text); start; start = KEY_START.exec(text)) {
    const key = matchAt(KEY, text, start.index)?.[0];
    if (!key) continue;
    found.push({ start: start.index, end: KEY.lastIndex, mark: markOf("secret", key) });
    KEY_START.lastIndex = KEY.lastIndex;
  }
}

const hasLetterAndDigit = (value: string) => /\d/.test(value) && /[a-z]/i.test(value);
const secretIf = (is: boolean, value: string) => (is ? markOf("secret", value) : undefined);

// Code is full of `password = form.password` and `token = next()`, so a value has to look like a secret too.
const VALUE = String.raw`(?<=["'])[^"'\\\n[{$<][^"'\\\n]{3,4000}(?=\\*["'])|[\w+/=~!@#$%^*.-]{5,4000}[\w=!#$%*](?![\w([])`;
const IS = String.raw`\\*["']?(?: {0,2}[:=] {0,2}| is:? )\\*["']?`;
const LABELS: { label: string; between: string; value: string; markFor(value: string): string | undefined }[] = [
  {
    label: "passw(?:or)?d",
    between: IS,
    value: VALUE,
    markFor: (value) => secretIf(/[\d!@#%]/.test(value), value),
  },
  {
    label: "passw(?:or)?d",
    between: String.raw`\\*["']? {0,2}[:=] {0,2}\\*["']`,
    value: VALUE,
    markFor: (value) => markOf("secret", value),
  },
  {
    label: "secret(?:_key)?|api[ _-]?key|(?:access|private)[_-]?key|token",
    between: IS,
    value: VALUE,
    markFor: (value) => secretIf(value.length >= 12 && hasLetterAndDigit(value) && !value.includes(" "), value),
  },
  {
    label: "bearer|ation[\\\\\"': ]{1,8}(?:basic|token)",
    between: " ",
    value: String.raw`[\w.~+/-]{11,4000}[\w=]=?`,
    markFor: (value) => secretIf(/[\d=]|[a-z][A-Z]/.test(value), value),
  },
  {
    label: "(?<!smart|head|ear|micro|\\bi)phone|(?<!auto)mobile|whatsapp|call me|text me|\\btel|my number",
    between: String.raw`(?:[ _-]?(?:number|no))?[\\"':=. ]{1,8}(?:(?:is|at|on) )?`,
    value: String.raw`\+?\(?\d(?:[ ().-]{0,2}\d){6,14}(?!\w)`,
    markFor: (value) => (/^\d{4}-\d\d-\d\d|^\d+\.\d+$/.test(value) ? undefined : phoneMark(digitsOf(value))),
  },
];
/** Every label begins with one of these. They are of one length, so that the engine can skip ahead. */
const LABEL_START =
  /passw|secre|api[ _-]k|apike|acces|priva|token|beare|ation["':\\]|phone|mobil|whats|call m|text m|tel[:"\\][ :"\d]|my nu/gi;
const LABELLED = LABELS.map(({ label, between, value, markFor }) => ({
  shape: new RegExp(`(?:${label})${between}(${value})`, "iy"),
  markFor,
}));

export const mayBeLabel = (name: string) => name.search(LABEL_START) >= 0;

/** Passwords, tokens and phone numbers that only the words before them give away. */
export function findLabelled(text: string, found: Finding[]): void {
  LABEL_START.lastIndex = 0;
  for (let start = LABEL_START.exec(text); start; start = LABEL_START.exec(text)) {
    for (const { shape, markFor } of LABELLED) {
      const value = matchAt(shape, text, start.index)?.[1];
      const mark = value && markFor(value);
      if (mark) found.push({ start: shape.lastIndex - value.length, end: shape.lastIndex, mark });
    }
  }
}
