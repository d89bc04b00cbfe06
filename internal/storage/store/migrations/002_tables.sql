-- A stop keeps its author's rank: 0 for an agent or the server, 1 for a person, 2 for an operator.
-- Format 1 says only whether it was a person's, so theirs get the rank that they have now.
CREATE TABLE operators (name TEXT PRIMARY KEY);
INSERT INTO operators SELECT name FROM principals WHERE grants LIKE '%"scope":"admin"%';
ALTER TABLE principals ADD COLUMN stop_rank BIGINT NOT NULL DEFAULT 0;
UPDATE principals SET stop_rank = CASE WHEN stop_by IN (SELECT name FROM operators) THEN 2 ELSE 1 END WHERE stop_human;
ALTER TABLE principals DROP COLUMN stop_human;
ALTER TABLE closed_origins ADD COLUMN stop_rank BIGINT NOT NULL DEFAULT 0;
UPDATE closed_origins SET stop_rank = CASE WHEN stop_by IN (SELECT name FROM operators) THEN 2 ELSE 1 END WHERE stop_human;
ALTER TABLE closed_origins DROP COLUMN stop_human;
ALTER TABLE proposals ADD COLUMN stop_rank BIGINT NOT NULL DEFAULT 0;
UPDATE proposals SET stop_rank = CASE WHEN stop_by IN (SELECT name FROM operators) THEN 2 ELSE 1 END WHERE stop_human;
ALTER TABLE proposals DROP COLUMN stop_human;
ALTER TABLE holds ADD COLUMN rank BIGINT NOT NULL DEFAULT 0;
UPDATE holds SET rank = CASE WHEN author IN (SELECT name FROM operators) THEN 2 ELSE 1 END WHERE human;
ALTER TABLE holds DROP COLUMN human;
ALTER TABLE actions ADD COLUMN rank BIGINT NOT NULL DEFAULT 0;
UPDATE actions SET rank = CASE WHEN author IN (SELECT name FROM operators) THEN 2 ELSE 1 END WHERE human;
ALTER TABLE actions DROP COLUMN human;
DROP TABLE operators;

ALTER TABLE principals ADD COLUMN removals TEXT NOT NULL DEFAULT 'null';
ALTER TABLE boards ADD COLUMN archived_by TEXT NOT NULL DEFAULT 'null';
ALTER TABLE resources ADD COLUMN archived_by TEXT NOT NULL DEFAULT 'null';

-- A token from an OIDC sign-in.
ALTER TABLE tokens ADD COLUMN vouched BOOLEAN NOT NULL DEFAULT FALSE;

ALTER TABLE bearings RENAME TO on_resource;
DROP INDEX bearings_until;
CREATE INDEX on_resource_until ON on_resource (resource, kind, until);

-- The head's epoch is random, and changes with each commit that outdates a cached fact.
-- The last of those commits are kept with what they outdated, for the caches of other nodes.
ALTER TABLE head ADD COLUMN epoch BIGINT NOT NULL DEFAULT 0;
ALTER TABLE head ADD COLUMN epoch_number BIGINT NOT NULL DEFAULT 0;
UPDATE head SET epoch = access_epoch / 2 + rules_epoch / 2;
ALTER TABLE head DROP COLUMN access_epoch;
ALTER TABLE head DROP COLUMN rules_epoch;
CREATE TABLE epochs (
    number   BIGINT PRIMARY KEY,
    epoch    BIGINT NOT NULL,
    previous BIGINT NOT NULL,
    outdated BYTEA NOT NULL
);
