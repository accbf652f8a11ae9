/** The tables of production traces. */
export interface TraceTables {
  imported: {
    id: string;
    /** When it was first stored, in microseconds since 1970. */
    added: number;
    source: string;
    /** Equal for traces of which one may have grown out of the other. */
    family: number | null;
    /** The id that its content would give it, where it has another and could be met again by its content. */
    digest: string | null;
    /** Equal for the turns of one conversation. */
    thread: string | null;
    /** The first of the turns that it is joined with. */
    head: string | null;
    at: number | null;
    /** A head has its conversation's outcome and score. The later turns have no score, and so are not listed. */
    outcome: string;
    score: number | null;
    /** On a head: the fields of `summary` that differ for the whole conversation. */
    joined: string | null;
    /** The outcome that was reported for it, which stands in place of the summary's. */
    reported: string | null;
    summary: string;
    steps: Uint8Array;
  };
  /** Long system prompts, which most traces of an agent share. `added` is when a trace last did. */
  imported_texts: { hash: string; added: number; content: Uint8Array };
  /** The spans or log lines behind a trace, as deflated JSON lines, so that later ones can join them. */
  imported_parts: { trace: string; added: number; bytes: number; parts: Uint8Array };
  /** Removed traces that told no time of their own. `added` is when one was removed, or last met again. */
  imported_gone: { id: string; added: number };
  /** Received spans, redacted, that are yet to be assembled. */
  arrivals: { id: string; bytes: number; content: Uint8Array };
  /** Reported outcomes, for traces that may be yet to come. */
  outcomes: { trace: string; added: number; outcome: string };
  /** What a canary and a trigger count of each trace. Its times are in microseconds since 1970. */
  traffic: {
    trace: string;
    added: number;
    changed: number;
    version: string | null;
    /** Hashes of its sticky key and of its conversation. */
    key: string | null;
    thread: string | null;
    usd: number | null;
    tokens: number | null;
    ms: number | null;
    score: number | null;
    passed: number | null;
    /** When it first had an outcome, and 1 if that was reported by itself. */
    judged: number | null;
    reported: number;
  };
}

/** Migration 4. */
export const TRACE_MIGRATION = [
  `create table imported (id text primary key, added double precision not null, source text not null, family integer,
       digest text, thread text, head text, at double precision, outcome text not null, score double precision,
       joined text, reported text, summary text not null, steps bytea not null)`,
  "create index imported_by_age on imported (added)",
  "create index imported_by_score on imported (score desc, id) where score is not null",
  "create index imported_by_family on imported (family) where family is not null",
  "create index imported_by_digest on imported (digest) where digest is not null",
  "create index imported_by_thread on imported (thread) where thread is not null",
  "create table imported_texts (hash text primary key, added double precision not null, content bytea not null)",
  "create index imported_texts_by_age on imported_texts (added)",
  `create table imported_parts (trace text, added double precision, bytes integer not null,
       parts bytea not null, primary key (trace, added))`,
  "create index imported_parts_by_age on imported_parts (added)",
  "create table arrivals (id text primary key, bytes integer not null, content bytea not null)",
  "create table outcomes (trace text primary key, added double precision not null, outcome text not null)",
  "create index outcomes_by_age on outcomes (added)",
  `create table traffic (trace text primary key, added double precision not null, changed double precision not null,
       version text, key text, thread text, usd double precision, tokens double precision, ms double precision,
       score double precision, passed integer, judged double precision, reported integer not null)`,
  "create index traffic_by_age on traffic (added)",
  "create index traffic_by_outcome on traffic (judged, passed) where judged is not null",
];

/** How many rows of each are in memory at once, when a store is copied. */
export const TRACE_PAGES = {
  imported: 50,
  imported_texts: 50,
  imported_parts: 50,
  imported_gone: 1000,
  arrivals: 10,
  outcomes: 1000,
  traffic: 1000,
};
