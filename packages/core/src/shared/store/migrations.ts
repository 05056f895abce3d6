import { ACCOUNTS_MIGRATION } from "./accounts-migration.ts";
import { migrateCardPins } from "./card-pins-migration.ts";
import { COSTS_MIGRATION } from "./costs-migration.ts";

/** Append only: a released migration never changes. Times are epoch milliseconds. */
export const MIGRATIONS = [
  `
  CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;

  -- A peer is an inbox or a team. One that was removed keeps its row, and its name for the record.
  CREATE TABLE peers (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, listed INTEGER NOT NULL, standing TEXT NOT NULL,
    last_seen INTEGER
  ) STRICT;
  CREATE TABLE members (inbox TEXT PRIMARY KEY, team TEXT NOT NULL, last_seen INTEGER NOT NULL) STRICT;
  CREATE INDEX members_by_team ON members (team, last_seen);
  CREATE TABLE shown (peer TEXT, skill TEXT, PRIMARY KEY (peer, skill)) STRICT, WITHOUT ROWID;
  CREATE TABLE history (
    id INTEGER PRIMARY KEY, time INTEGER NOT NULL, peer TEXT NOT NULL, change TEXT NOT NULL,
    skill TEXT, tier TEXT NOT NULL, until INTEGER, cause TEXT NOT NULL
  ) STRICT;
  CREATE TABLE invites (
    id TEXT PRIMARY KEY, digest TEXT NOT NULL UNIQUE, name TEXT, skills TEXT, access_ms INTEGER,
    team INTEGER NOT NULL, uses INTEGER, used INTEGER NOT NULL, created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL, lasts_with_access INTEGER NOT NULL, revoked INTEGER NOT NULL
  ) STRICT;
  CREATE TABLE redemptions (invite TEXT, inbox TEXT, PRIMARY KEY (invite, inbox)) STRICT, WITHOUT ROWID;
  CREATE TABLE okrs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, objective TEXT NOT NULL,
    key_results TEXT NOT NULL, state TEXT NOT NULL, peers TEXT NOT NULL, dir TEXT, deadline INTEGER,
    created_at INTEGER NOT NULL, finished_at INTEGER
  ) STRICT;

  CREATE TABLE served (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, unsandboxed INTEGER NOT NULL) STRICT;
  -- Skills taken out of a folder of skills that is still served.
  CREATE TABLE excluded (path TEXT PRIMARY KEY) STRICT;
  CREATE TABLE skill_settings (skill TEXT PRIMARY KEY, hidden INTEGER, approval TEXT) STRICT;

  -- Requests from peers. A body is the input while queued, and the result when done.
  CREATE TABLE requests (
    sender TEXT NOT NULL, id TEXT NOT NULL, peer TEXT NOT NULL, state TEXT NOT NULL,
    deadline INTEGER NOT NULL, changed_at INTEGER NOT NULL, request TEXT, code TEXT, body TEXT,
    UNIQUE (sender, id)
  ) STRICT;
  CREATE INDEX requests_by_deadline ON requests (deadline);
  CREATE INDEX large_requests ON requests (peer) WHERE octet_length(body) > 4096;

  -- Calls to peers. A payload is the input until the job ends, and then the output.
  CREATE TABLE jobs (
    id TEXT NOT NULL UNIQUE, key TEXT, digest TEXT, peer TEXT NOT NULL, skill TEXT NOT NULL,
    state TEXT NOT NULL, plan TEXT, created_at INTEGER NOT NULL, deadline INTEGER NOT NULL,
    accepted_at INTEGER, finished_at INTEGER, error TEXT, seq INTEGER PRIMARY KEY
  ) STRICT;
  CREATE UNIQUE INDEX jobs_by_key ON jobs (key) WHERE key IS NOT NULL;
  CREATE INDEX jobs_by_end ON jobs (finished_at);
  CREATE TABLE job_payloads (seq INTEGER PRIMARY KEY, payload TEXT NOT NULL) STRICT;
  CREATE TABLE cards (peer TEXT PRIMARY KEY, card TEXT NOT NULL) STRICT;

  CREATE TABLE audit (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, event TEXT NOT NULL, peer TEXT,
    stranger INTEGER NOT NULL, skill TEXT, reason TEXT, detail TEXT
  ) STRICT;
  CREATE INDEX audit_of_strangers ON audit (id) WHERE stranger;
  CREATE TABLE usage (
    day TEXT, peer TEXT, skill TEXT, model TEXT, calls INTEGER NOT NULL, succeeded INTEGER NOT NULL,
    failed INTEGER NOT NULL, tokens_in INTEGER NOT NULL, tokens_out INTEGER NOT NULL,
    PRIMARY KEY (day, peer, skill, model)
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE tallies (
    peer TEXT PRIMARY KEY, failures INTEGER NOT NULL DEFAULT 0, finished_okrs INTEGER NOT NULL DEFAULT 0
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE alerts (
    kind TEXT, peer TEXT, skill TEXT, time INTEGER NOT NULL, evidence TEXT NOT NULL,
    detail TEXT NOT NULL, PRIMARY KEY (kind, peer, skill)
  ) STRICT;
  -- The ledger across peers has the peer ''.
  CREATE TABLE ledgers (
    skill TEXT, peer TEXT, hits INTEGER NOT NULL, ledger BLOB, PRIMARY KEY (skill, peer)
  ) STRICT;
  `,
  `
  CREATE TABLE name_pins (
    name TEXT PRIMARY KEY, place TEXT UNIQUE, node TEXT NOT NULL, content TEXT NOT NULL,
    configured_as TEXT
  ) STRICT;
  `,
  "ALTER TABLE skill_settings ADD COLUMN permissions TEXT;",
  `
  -- What a result's header carries beside its body, as JSON.
  ALTER TABLE requests ADD COLUMN extras TEXT;
  `,
  `
  -- What counts towards a quarantine, for a day.
  CREATE TABLE strikes (skill TEXT NOT NULL, peer TEXT NOT NULL, kind TEXT NOT NULL, time INTEGER NOT NULL) STRICT;
  -- The quarantines that end by themselves.
  CREATE TABLE quarantine_ends (
    skill TEXT, peer TEXT, until INTEGER NOT NULL, PRIMARY KEY (skill, peer)
  ) STRICT;
  -- The passages that the leak guard has withheld, and in how many calls.
  CREATE TABLE withheld (
    skill TEXT, text TEXT, source TEXT NOT NULL, count INTEGER NOT NULL, time INTEGER NOT NULL,
    PRIMARY KEY (skill, text)
  ) STRICT;
  `,
  `
  -- A skill's price for all has the peer ''.
  CREATE TABLE prices (
    skill TEXT, peer TEXT, amount TEXT NOT NULL, currency TEXT NOT NULL, PRIMARY KEY (skill, peer)
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE caps (peer TEXT PRIMARY KEY, amount TEXT NOT NULL, currency TEXT NOT NULL) STRICT;
  -- Never pruned. A side is 'earned', which has a sender, or 'spent', which has the last two columns.
  CREATE TABLE charges (
    side TEXT NOT NULL, peer TEXT NOT NULL, sender TEXT, job TEXT NOT NULL, skill TEXT NOT NULL,
    time INTEGER NOT NULL, amount TEXT NOT NULL, currency TEXT NOT NULL, status TEXT NOT NULL,
    sent_at INTEGER, owes_receipt INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX charges_by_peer ON charges (side, peer, time);
  CREATE INDEX earned_by_job ON charges (sender, job, side) WHERE side = 'earned';
  CREATE UNIQUE INDEX spent_by_job ON charges (peer, job) WHERE side = 'spent';
  CREATE INDEX owed_receipts ON charges (time) WHERE owes_receipt;
  ALTER TABLE invites ADD COLUMN calls INTEGER;
  `,
  "ALTER TABLE skill_settings ADD COLUMN quoting TEXT;",
  `
  CREATE TABLE called_versions (
    skill TEXT, version TEXT, content TEXT NOT NULL, PRIMARY KEY (skill, version)
  ) STRICT, WITHOUT ROWID;
  -- The part of tokens_in that the provider had cached.
  ALTER TABLE usage ADD COLUMN tokens_cached INTEGER NOT NULL DEFAULT 0;
  `,
  `
  -- Those that peers have with this home's skills.
  CREATE TABLE sessions (
    id TEXT PRIMARY KEY, sender TEXT NOT NULL, peer TEXT NOT NULL, skill TEXT NOT NULL,
    started_at INTEGER NOT NULL, used_at INTEGER NOT NULL, turns INTEGER NOT NULL,
    bytes INTEGER NOT NULL, legacy TEXT NOT NULL
  ) STRICT;
  CREATE INDEX sessions_by_holder ON sessions (peer, sender, skill);
  CREATE TABLE session_turns (
    session TEXT, turn INTEGER, time INTEGER NOT NULL, user TEXT NOT NULL, assistant TEXT NOT NULL,
    PRIMARY KEY (session, turn)
  ) STRICT;
  CREATE TRIGGER session_ended AFTER DELETE ON sessions BEGIN
    DELETE FROM session_turns WHERE session = old.id;
  END;
  -- Those that this home has with its peers' skills.
  CREATE TABLE own_sessions (
    id TEXT, peer TEXT, skill TEXT NOT NULL, started_at INTEGER NOT NULL, used_at INTEGER NOT NULL,
    ends_at INTEGER NOT NULL, turns INTEGER NOT NULL, last_job TEXT NOT NULL, workspace TEXT,
    PRIMARY KEY (id, peer)
  ) STRICT;
  ALTER TABLE jobs ADD COLUMN remarks TEXT;
  `,
  `
  -- The invites that carry a key to a public relay, until the relay has revoked it.
  CREATE TABLE guest_keys (invite TEXT PRIMARY KEY, network TEXT NOT NULL) STRICT, WITHOUT ROWID;
  `,
  ACCOUNTS_MIGRATION,
  migrateCardPins,
  `
  -- A peer's job, from its first pause until it has none. Its name is the caller's id for its first call.
  CREATE TABLE hosted_jobs (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, sender TEXT NOT NULL, peer TEXT NOT NULL, skill TEXT NOT NULL,
    charged_as TEXT, questions INTEGER NOT NULL, terms TEXT NOT NULL
  ) STRICT;
  CREATE INDEX hosted_jobs_by_peer ON hosted_jobs (peer);
  -- What a job waits for. A kind is 'question', 'hold' or 'cut_off'.
  CREATE TABLE pauses (
    id TEXT PRIMARY KEY, job TEXT NOT NULL, kind TEXT NOT NULL, session TEXT, time INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX pauses_by_job ON pauses (job);
  CREATE INDEX pauses_by_session ON pauses (session, kind);
  -- The large columns come last, so that a list reads none of them.
  CREATE TABLE held_results (
    pause TEXT PRIMARY KEY, call TEXT NOT NULL, state TEXT NOT NULL, shown INTEGER NOT NULL,
    kept_since INTEGER NOT NULL, bytes INTEGER NOT NULL, reason TEXT NOT NULL, terms TEXT NOT NULL,
    extras TEXT, content TEXT NOT NULL, body TEXT NOT NULL
  ) STRICT;
  CREATE INDEX held_by_call ON held_results (call);
  CREATE TRIGGER pause_ended AFTER DELETE ON pauses BEGIN
    DELETE FROM held_results WHERE pause = old.id;
    DELETE FROM hosted_jobs WHERE id = old.job AND NOT EXISTS (SELECT 1 FROM pauses WHERE job = old.job);
  END;
  CREATE TRIGGER question_dropped AFTER DELETE ON sessions BEGIN
    DELETE FROM pauses WHERE session = old.id AND kind = 'question';
  END;
  `,
  `
  -- Code was quotable by default, so a stored "true" is not the owner's word.
  UPDATE skill_settings SET quoting = json_set(quoting, '$.code', json('false')) WHERE quoting IS NOT NULL;
  UPDATE OR REPLACE alerts SET kind = 'leak' WHERE kind = 'translation';
  `,
  `
  -- The outcome of a call that was taken outlasts the hour past its deadline.
  ALTER TABLE requests RENAME COLUMN deadline TO kept_until;
  UPDATE requests SET kept_until = kept_until + 3600000;
  CREATE INDEX results_by_age ON requests (changed_at) WHERE state = 'done' AND body IS NOT NULL;
  `,
  `
  -- The newest marks that this home has left on its networks.
  CREATE TABLE marks (
    serial INTEGER PRIMARY KEY, nonce TEXT NOT NULL, time INTEGER NOT NULL, is_last INTEGER NOT NULL
  ) STRICT;
  -- The home is halted while one has no end.
  CREATE TABLE gaps (cause TEXT NOT NULL, since INTEGER, until INTEGER) STRICT;
  -- When a gap made the month's spending unknown.
  ALTER TABLE caps ADD COLUMN doubted_at INTEGER;
  `,
  `
  CREATE TABLE journals (
    job TEXT PRIMARY KEY, sender TEXT NOT NULL, peer TEXT NOT NULL, request TEXT NOT NULL, session TEXT,
    call INTEGER NOT NULL, call_name TEXT NOT NULL, pause TEXT, stalls INTEGER NOT NULL,
    spent_ms INTEGER NOT NULL, steps INTEGER NOT NULL, bytes INTEGER NOT NULL,
    folder_bytes INTEGER NOT NULL, changed_at INTEGER NOT NULL, skills TEXT NOT NULL
  ) STRICT;
  CREATE INDEX journals_by_request ON journals (sender, request);
  -- A kind is 'request', 'step' or 'ending'. Only a request has a name.
  CREATE TABLE journal_lines (
    job TEXT NOT NULL, kind TEXT NOT NULL, call INTEGER NOT NULL, name TEXT, time INTEGER NOT NULL,
    content TEXT NOT NULL
  ) STRICT;
  CREATE INDEX journal_lines_by_job ON journal_lines (job, kind);
  CREATE INDEX journal_lines_by_name ON journal_lines (name) WHERE name IS NOT NULL;
  CREATE TRIGGER journal_removed AFTER DELETE ON journals BEGIN
    DELETE FROM journal_lines WHERE job = old.job;
    DELETE FROM pauses WHERE job = old.job AND kind = 'cut_off';
  END;
  `,
  `
  -- Its job has not come to its end: a command has charged it, or it was cut off.
  ALTER TABLE charges ADD COLUMN unfinished INTEGER NOT NULL DEFAULT 0;
  -- The same for all the calls of one job. Each side has its own ids.
  ALTER TABLE charges ADD COLUMN part_of TEXT;
  CREATE INDEX reserved_charges ON charges (peer) WHERE status = 'reserved';
  `,
  COSTS_MIGRATION,
  `
  CREATE TABLE okr_jobs (
    okr INTEGER, job TEXT, peer TEXT NOT NULL, skill TEXT NOT NULL, PRIMARY KEY (job, okr)
  ) STRICT;
  CREATE INDEX okr_jobs_by_okr ON okr_jobs (okr);
  `,
  `
  -- A holder is an account, or a stranger's identity. The other columns name two of its requests.
  CREATE TABLE job_keys (
    holder TEXT, key TEXT, job TEXT NOT NULL, digest TEXT NOT NULL, sender TEXT NOT NULL,
    request TEXT NOT NULL, result_sender TEXT, result_request TEXT, PRIMARY KEY (holder, key)
  ) STRICT;
  ALTER TABLE charges ADD COLUMN key TEXT;
  -- Its result has also gone to another call with its key.
  ALTER TABLE charges ADD COLUMN repeated INTEGER NOT NULL DEFAULT 0;
  CREATE INDEX keyed_charges ON charges (peer, job) WHERE key IS NOT NULL;
  `,
  `
  -- For a job that a repeated call may rejoin: digests of that call's words and files, and when its outcome was first read.
  ALTER TABLE jobs ADD COLUMN likeness TEXT;
  ALTER TABLE jobs ADD COLUMN files_likeness TEXT;
  ALTER TABLE jobs ADD COLUMN read_at INTEGER;
  CREATE INDEX jobs_by_likeness ON jobs (likeness) WHERE likeness IS NOT NULL;
  `,
  "ALTER TABLE guest_keys ADD COLUMN is_told INTEGER NOT NULL DEFAULT 0;",
  "CREATE TABLE lapses (peer TEXT, revision INTEGER, time INTEGER, lapse TEXT) STRICT;",
  "ALTER TABLE job_keys ADD COLUMN history TEXT;",
  "CREATE INDEX expired_holds ON audit (time) WHERE event = 'expired';",
] as const;
