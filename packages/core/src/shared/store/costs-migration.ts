/** A cost is in billionths of a USD, and a day is a number of days since 1970, in UTC. */
export const COSTS_MIGRATION = `
  -- What ran before has the version '', and tokens whose price nobody noted.
  ALTER TABLE usage RENAME TO old_usage;
  CREATE TABLE usage (
    day TEXT, peer TEXT, skill TEXT, version TEXT, model TEXT, calls INTEGER NOT NULL,
    succeeded INTEGER NOT NULL, failed INTEGER NOT NULL, tokens_in INTEGER NOT NULL,
    tokens_out INTEGER NOT NULL, tokens_cached INTEGER NOT NULL, tokens_unpriced INTEGER NOT NULL,
    cost INTEGER NOT NULL, cost_estimated INTEGER NOT NULL, tokens_estimated INTEGER NOT NULL,
    PRIMARY KEY (day, peer, skill, version, model)
  ) STRICT, WITHOUT ROWID;
  INSERT INTO usage SELECT day, peer, skill, '', model, calls, succeeded, failed, tokens_in,
    tokens_out, tokens_cached, tokens_in + tokens_out, 0, 0, 0 FROM old_usage;
  DROP TABLE old_usage;
  CREATE INDEX usage_by_peer ON usage (peer);

  -- An earned charge, by the ids under which its cost is counted.
  ALTER TABLE charges ADD COLUMN account TEXT;
  ALTER TABLE charges ADD COLUMN skill_id TEXT;
  ALTER TABLE charges ADD COLUMN version TEXT;
  UPDATE charges SET version = '',
      account = iif(peer IN (SELECT id FROM accounts WHERE state != 'stranger'), peer, 'strangers'),
      skill_id = coalesce((SELECT id FROM skill_ids WHERE name = charges.skill), skill)
    WHERE side = 'earned';

  -- The model requests under way, each with the most that it can use.
  CREATE TABLE drafts (id INTEGER PRIMARY KEY, usage TEXT NOT NULL) STRICT;
  -- The jobs that have asked a model or their caller today, or can go on. earlier is the part of cost from before day.
  CREATE TABLE job_costs (
    job TEXT PRIMARY KEY, peer TEXT NOT NULL, day INTEGER NOT NULL, cost INTEGER NOT NULL,
    earlier INTEGER NOT NULL, at_limit INTEGER NOT NULL, asked_on INTEGER, charge TEXT, status TEXT,
    amount TEXT, currency TEXT
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX job_costs_by_day ON job_costs (day, peer);
  CREATE INDEX job_costs_by_charge ON job_costs (charge) WHERE charge IS NOT NULL;
  CREATE INDEX left_at_question ON job_costs (peer, asked_on) WHERE asked_on IS NOT NULL AND charge IS NULL;
  CREATE TABLE rates (currency TEXT PRIMARY KEY, usd TEXT NOT NULL) STRICT, WITHOUT ROWID;
`;
