ALTER TABLE holds ADD COLUMN maintenance BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE holds ADD COLUMN warned BIGINT NOT NULL DEFAULT 0;

-- Signals are observations, kept for a time and outside the log. key is a hash of a signal's own id.
CREATE TABLE signals (
    id       BIGINT PRIMARY KEY,
    resource TEXT NOT NULL,
    kind     TEXT NOT NULL,
    subject  TEXT NOT NULL,
    author   TEXT NOT NULL,
    at       BIGINT NOT NULL,
    key      BYTEA
);
CREATE UNIQUE INDEX signals_key ON signals (key);
CREATE INDEX signals_time ON signals (resource, kind, at, subject);
CREATE INDEX signals_subject ON signals (resource, subject, id);

-- What is down or firing now.
CREATE TABLE troubles (
    resource TEXT NOT NULL,
    subject  TEXT NOT NULL,
    at       BIGINT NOT NULL,
    PRIMARY KEY (resource, subject)
) /* clustered */;

CREATE TABLE heartbeats (
    principal   TEXT PRIMARY KEY,
    every       BIGINT NOT NULL,
    resource    TEXT NOT NULL,
    promised_at BIGINT NOT NULL,
    missed_at   BIGINT NOT NULL
) /* clustered */;

CREATE TABLE alerts (
    id        BIGINT PRIMARY KEY,
    kind      TEXT NOT NULL,
    key       TEXT NOT NULL,
    count     BIGINT NOT NULL,
    opened_at BIGINT NOT NULL,
    last_at   BIGINT NOT NULL,
    told_at   BIGINT NOT NULL,
    newest    BIGINT NOT NULL,
    hold      BIGINT NOT NULL,
    closed_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX alerts_open ON alerts (kind, key) WHERE closed_at = 0;

-- Events a minute, by action, and gate denials by family. head.tallied is the last event counted.
CREATE TABLE tallies (
    minute BIGINT NOT NULL,
    what   TEXT NOT NULL,
    count  BIGINT NOT NULL,
    PRIMARY KEY (minute, what)
) /* clustered */;
ALTER TABLE head ADD COLUMN tallied BIGINT NOT NULL DEFAULT 0;

-- The log is the outbox: sent is the last event that an endpoint has taken or has no use for.
CREATE TABLE webhooks (
    id         BIGINT PRIMARY KEY,
    url        TEXT NOT NULL,
    secret     TEXT NOT NULL,
    format     TEXT NOT NULL,
    events     TEXT NOT NULL,
    sent       BIGINT NOT NULL,
    retry_at   BIGINT NOT NULL,
    failures   BIGINT NOT NULL,
    last_error TEXT NOT NULL,
    gone       BOOLEAN NOT NULL
);
