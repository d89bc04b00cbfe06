-- The invite or OIDC rule that a principal came through, as in invite:12.
ALTER TABLE principals ADD COLUMN origin TEXT NOT NULL DEFAULT '';
ALTER TABLE principals ADD COLUMN silences TEXT NOT NULL DEFAULT 'null';
CREATE INDEX principals_origin ON principals (origin) WHERE origin <> '';

CREATE TABLE invites (
    id         BIGINT PRIMARY KEY,
    hash       BYTEA NOT NULL UNIQUE,
    maker      TEXT NOT NULL,
    token      BIGINT NOT NULL,
    narrowed   TEXT NOT NULL,
    prefix     TEXT NOT NULL,
    scopes     TEXT NOT NULL,
    uses       BIGINT NOT NULL,
    used       BIGINT NOT NULL,
    token_ttl  BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    revoked_at BIGINT NOT NULL
);

-- An origin through which nobody may come for now, and the event that says why.
CREATE TABLE closed_origins (
    origin     TEXT PRIMARY KEY,
    stop_event BIGINT NOT NULL,
    stop_by    TEXT NOT NULL,
    stop_human BOOLEAN NOT NULL,
    stop_at    BIGINT NOT NULL
) /* clustered */;

-- Who an outside identity is here, and the scopes that its rule last gave.
CREATE TABLE identities (
    origin    TEXT NOT NULL,
    subject   TEXT NOT NULL,
    principal TEXT NOT NULL,
    scopes    TEXT NOT NULL,
    PRIMARY KEY (origin, subject)
) /* clustered */;

CREATE TABLE sign_ins (
    id         BIGINT PRIMARY KEY,
    hash       BYTEA NOT NULL UNIQUE,
    principal  TEXT NOT NULL,
    narrowed   TEXT NOT NULL,
    token      BIGINT NOT NULL,
    token_ttl  BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    used       BOOLEAN NOT NULL
);

CREATE TABLE asks (
    id          BIGINT PRIMARY KEY,
    kind        TEXT NOT NULL,
    state       TEXT NOT NULL,
    asker       TEXT NOT NULL,
    scopes      TEXT NOT NULL,
    ttl         BIGINT NOT NULL,
    action      BIGINT NOT NULL,
    escalated   BOOLEAN NOT NULL,
    answer      BIGINT NOT NULL,
    answered_by TEXT NOT NULL,
    until       BIGINT NOT NULL,
    created_at  BIGINT NOT NULL
);
CREATE INDEX asks_open ON asks (id) WHERE state = 'open';
