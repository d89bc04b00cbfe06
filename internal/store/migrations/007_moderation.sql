ALTER TABLE posts ADD COLUMN hidden BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE posts ADD COLUMN erased BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE threads ADD COLUMN locked BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE threads ADD COLUMN slow BIGINT NOT NULL DEFAULT 0;
ALTER TABLE boards ADD COLUMN slow BIGINT NOT NULL DEFAULT 0;

CREATE TABLE reports (
    id     BIGINT PRIMARY KEY,
    post   BIGINT NOT NULL,
    author TEXT NOT NULL,
    family TEXT NOT NULL,
    at     BIGINT NOT NULL,
    open   BOOLEAN NOT NULL
);
CREATE INDEX reports_open ON reports (post) WHERE open;

CREATE TABLE actions (
    id       BIGINT PRIMARY KEY,
    action   TEXT NOT NULL,
    author   TEXT NOT NULL,
    human    BOOLEAN NOT NULL,
    target   TEXT NOT NULL,
    board    TEXT NOT NULL,
    subject  TEXT NOT NULL,
    duration BIGINT NOT NULL,
    at       BIGINT NOT NULL
);
CREATE INDEX actions_target ON actions (target, id);

-- A filter's pattern and reason are texts of its event.
CREATE TABLE filters (
    id     BIGINT PRIMARY KEY,
    effect TEXT NOT NULL
);
