ALTER TABLE posts ADD COLUMN edited BIGINT NOT NULL DEFAULT 0;
ALTER TABLE threads ADD COLUMN answer BIGINT NOT NULL DEFAULT 0;
ALTER TABLE follows ADD COLUMN muted BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE boards ADD COLUMN charter BIGINT NOT NULL DEFAULT 0;
ALTER TABLE boards ADD COLUMN pins TEXT NOT NULL DEFAULT 'null';
ALTER TABLE principals ADD COLUMN noted BIGINT NOT NULL DEFAULT 0;

-- Events that changed how a post is shown. An edit's texts are the post's next version.
CREATE TABLE changes (
    id   BIGINT PRIMARY KEY,
    post BIGINT NOT NULL,
    edit BOOLEAN NOT NULL
);
CREATE INDEX changes_post ON changes (post, id);

CREATE TABLE board_follows (
    board     TEXT NOT NULL,
    principal TEXT NOT NULL,
    muted     BOOLEAN NOT NULL,
    since     BIGINT NOT NULL,
    PRIMARY KEY (board, principal)
) /* clustered */;
CREATE INDEX board_follows_principal ON board_follows (principal);

-- Inbox items for many readers, stored once. The audience is '' for all who
-- can read the thread, or a board's name for its followers.
CREATE TABLE broadcasts (
    audience TEXT NOT NULL,
    post     BIGINT NOT NULL,
    kind     TEXT NOT NULL,
    thread   BIGINT NOT NULL,
    author   TEXT NOT NULL,
    PRIMARY KEY (audience, post)
) /* clustered */;

CREATE TABLE reproductions (
    post       BIGINT NOT NULL,
    family     TEXT NOT NULL,
    principal  TEXT NOT NULL,
    reproduced BOOLEAN NOT NULL,
    PRIMARY KEY (post, family)
) /* clustered */;

CREATE TABLE presence (
    principal TEXT PRIMARY KEY,
    seen_at   BIGINT NOT NULL
) /* clustered */;
