/** From release 2's peers, each with a base tier, terms and at most one OKR, to accounts. */
export const ACCOUNTS_MIGRATION = `
  -- Every id that a skill has had. A skill that is already here has its name as its id, so the
  -- columns called skill now hold ids. The log, the charges and shown keep the names that were used.
  CREATE TABLE skill_ids (id TEXT PRIMARY KEY, name TEXT NOT NULL) STRICT, WITHOUT ROWID;
  INSERT INTO skill_ids SELECT name, name FROM name_pins;
  ALTER TABLE name_pins ADD COLUMN id TEXT NOT NULL DEFAULT '';
  UPDATE name_pins SET id = name;

  -- due is when the first entry of the standing ends.
  CREATE TABLE accounts (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, state TEXT NOT NULL, standing TEXT NOT NULL,
    revision INTEGER NOT NULL, due INTEGER, last_seen INTEGER
  ) STRICT;
  CREATE INDEX accounts_by_due ON accounts (due) WHERE due IS NOT NULL;

  CREATE TEMP TABLE old_entries AS
    SELECT id AS peer, NULL AS until, json_object('tier', standing ->> 'base', 'okr', NULL) AS entry
      FROM peers WHERE standing ->> 'base' != 'UNTRUSTED'
    UNION ALL
    SELECT peers.id, value ->> 'until', json_object('tier', value ->> 'tier', 'okr', NULL)
      FROM peers, json_each(standing, '$.terms')
    UNION ALL
    SELECT peers.id, value ->> 'until', value FROM peers, json_each(standing, '$.grants');
  CREATE INDEX temp.old_entries_by_peer ON old_entries (peer);

  INSERT INTO accounts SELECT id, name,
    CASE WHEN listed THEN 'listed'
      WHEN id = 'strangers' OR (name = id AND standing ->> 'quarantined' = '[]') THEN 'stranger'
      ELSE 'removed' END,
    json_set(json_remove(standing, '$.base', '$.terms', '$.grants', '$.okr'),
      '$.entries', json((SELECT json_group_array(
          json_set(entry, '$.id', old_entries.rowid, '$.until', until, '$.invite', NULL))
        FROM old_entries WHERE peer = peers.id)),
      '$.lastEntryId', (SELECT coalesce(max(rowid), 0) FROM old_entries WHERE peer = peers.id),
      '$.parts', json((SELECT json_group_array(json_object('okr', okrs.id, 'deadline', deadline))
        FROM okrs WHERE listed AND okrs.id = standing ->> 'okr')),
      '$.suspended', json(iif(standing ->> 'demotedAt' IS NOT NULL
        AND id NOT IN (SELECT peer FROM old_entries), 'true', 'false'))),
    0, (SELECT min(until) FROM old_entries WHERE peer = peers.id), last_seen
    FROM peers ORDER BY rowid;
  DELETE FROM accounts WHERE state = 'stranger' AND id != 'strangers' AND NOT standing ->> 'blocked';
  DELETE FROM okrs WHERE state = 'proposed'
    AND peers ->> 0 NOT IN (SELECT id FROM accounts WHERE state = 'listed');
  DROP TABLE old_entries;
  DROP TABLE peers;

  ALTER TABLE members RENAME COLUMN team TO account;
  ALTER TABLE members ADD COLUMN invite TEXT NOT NULL DEFAULT '';
  UPDATE members SET invite = substr(account, length('team:') + 1);
  CREATE INDEX members_by_invite ON members (invite);

  ALTER TABLE invites DROP COLUMN lasts_with_access;
  ALTER TABLE invites ADD COLUMN account TEXT;
  ALTER TABLE invites ADD COLUMN carries TEXT NOT NULL DEFAULT '';
  ALTER TABLE invites ADD COLUMN preset TEXT;
  CREATE INDEX invites_by_account ON invites (account, created_at);
  CREATE INDEX live_invites ON invites (expires_at) WHERE NOT revoked;
  UPDATE invites SET carries = id, account = iif(team AND used > 0, 'team:' || id, NULL);

  -- An unused invite gets the account that it would be made with now. It was never a key to
  -- another's, so where its name is taken a team gets a longer one, and a single peer none yet.
  CREATE TEMP TABLE awaited AS
    SELECT id, team, name, name IS NOT NULL
        AND lower(name) NOT IN (SELECT lower(name) FROM accounts WHERE state = 'listed')
        AND row_number() OVER (PARTITION BY lower(name) ORDER BY created_at) = 1 AS is_free
      FROM invites WHERE used = 0 AND NOT revoked AND expires_at > unixepoch() * 1000;
  UPDATE invites SET account = iif(team, 'team:', 'invited:') || id
    WHERE id IN (SELECT id FROM awaited WHERE team OR is_free);
  INSERT OR IGNORE INTO accounts SELECT iif(team, 'team:', 'invited:') || id,
    iif(is_free, name, coalesce(name, 'team') || '-' || substr(id, 1, 6)), 'invited',
    '{"entries":[],"lastEntryId":0,"parts":[],"denied":[],"quarantined":[],"failures":0,' ||
      '"blocked":false,"demotedAt":null,"suspended":false,"highest":"UNTRUSTED","everGranted":false}',
    1, NULL, NULL FROM awaited WHERE team OR is_free;
  DROP TABLE awaited;

  CREATE INDEX prices_by_peer ON prices (peer);
  CREATE INDEX history_by_peer ON history (peer);
  CREATE INDEX usage_by_peer ON usage (peer);
  CREATE INDEX okrs_by_state ON okrs (state, deadline);
`;
