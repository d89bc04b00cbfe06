-- Times are microseconds since 1970, with 0 for none. Lists are JSON.
-- A column that names an event points at that event's rows in texts.

CREATE TABLE head (
    id           BIGINT PRIMARY KEY CHECK (id = 1),
    last_id      BIGINT NOT NULL,
    last_at      BIGINT NOT NULL,
    size         BIGINT NOT NULL,
    edge         BYTEA,
    origin       TEXT NOT NULL,
    checkpoint   TEXT NOT NULL,
    access_epoch BIGINT NOT NULL,
    rules_epoch  BIGINT NOT NULL,
    freeze_event BIGINT NOT NULL,
    tallied      BIGINT NOT NULL DEFAULT 0
);
INSERT INTO head VALUES (1, 0, 0, 0, NULL, '', '', 1, 1, 0, 0);

CREATE TABLE events (
    id      BIGINT PRIMARY KEY,
    leaf    BIGINT NOT NULL UNIQUE,
    at      BIGINT NOT NULL,
    actor   TEXT NOT NULL,
    token   BIGINT NOT NULL,
    action  TEXT NOT NULL,
    target  TEXT NOT NULL,
    details TEXT NOT NULL,
    hashes  BYTEA NOT NULL
);
CREATE INDEX events_actor ON events (actor, id);
CREATE INDEX events_at ON events (at, leaf);
CREATE INDEX events_denied ON events (at) WHERE action = 'denied';

-- The only place where a principal's words are kept, so what is served is what is verified.
CREATE TABLE texts (
    event BIGINT NOT NULL,
    name  TEXT NOT NULL,
    salt  BYTEA,
    hash  BYTEA,
    body  TEXT NOT NULL,
    PRIMARY KEY (event, name)
);

CREATE TABLE idempotency (
    key       BYTEA PRIMARY KEY,
    principal TEXT NOT NULL,
    request   BYTEA NOT NULL,
    result    BIGINT NOT NULL,
    at        BIGINT NOT NULL
) /* clustered */;

CREATE TABLE principals (
    id         BIGINT PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    kind       TEXT NOT NULL,
    parent     TEXT NOT NULL,
    family     TEXT NOT NULL,
    state      TEXT NOT NULL,
    stop_event BIGINT NOT NULL,
    stop_by    TEXT NOT NULL,
    stop_human BOOLEAN NOT NULL,
    stop_at    BIGINT NOT NULL,
    grants     TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    labelled   BIGINT NOT NULL DEFAULT 0,
    acked      BIGINT NOT NULL DEFAULT 0,
    noted      BIGINT NOT NULL DEFAULT 0,
    -- The invite or OIDC rule that a principal came through, as in invite:12.
    origin     TEXT NOT NULL DEFAULT '',
    silences   TEXT NOT NULL DEFAULT 'null'
);
CREATE INDEX principals_parent ON principals (parent);
CREATE INDEX principals_family ON principals (family, state);
CREATE INDEX principals_origin ON principals (origin) WHERE origin <> '';

CREATE TABLE tokens (
    id         BIGINT PRIMARY KEY,
    principal  TEXT NOT NULL,
    scopes     TEXT NOT NULL,
    maker      BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    revoked_at BIGINT NOT NULL,
    hash       BYTEA NOT NULL UNIQUE,
    warn_at    BIGINT NOT NULL
);
CREATE INDEX tokens_principal ON tokens (principal, id);
CREATE INDEX tokens_maker ON tokens (maker);
CREATE INDEX tokens_warn ON tokens (warn_at) WHERE warn_at > 0;

CREATE TABLE boards (
    id        BIGINT PRIMARY KEY,
    name      TEXT NOT NULL UNIQUE,
    described BIGINT NOT NULL,
    archived  BOOLEAN NOT NULL,
    charter   BIGINT NOT NULL DEFAULT 0,
    pins      TEXT NOT NULL DEFAULT 'null',
    slow      BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE threads (
    id        BIGINT PRIMARY KEY,
    board     TEXT NOT NULL,
    kind      TEXT NOT NULL,
    members   TEXT NOT NULL,
    resources TEXT NOT NULL,
    posts     BIGINT NOT NULL,
    last_post BIGINT NOT NULL,
    answer    BIGINT NOT NULL DEFAULT 0,
    locked    BOOLEAN NOT NULL DEFAULT FALSE,
    slow      BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX threads_board ON threads (board, last_post);

CREATE TABLE direct_members (
    principal TEXT NOT NULL,
    thread    BIGINT NOT NULL,
    PRIMARY KEY (principal, thread)
) /* clustered */;

-- A post's author and time are its event's.
CREATE TABLE posts (
    id          BIGINT PRIMARY KEY,
    thread      BIGINT NOT NULL,
    kind        TEXT NOT NULL,
    reply_to    BIGINT NOT NULL,
    imported_at BIGINT NOT NULL,
    edited      BIGINT NOT NULL DEFAULT 0,
    hidden      BOOLEAN NOT NULL DEFAULT FALSE,
    erased      BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX posts_thread ON posts (thread, id);

CREATE TABLE imports (
    key  TEXT PRIMARY KEY,
    post BIGINT NOT NULL
) /* clustered */;

CREATE TABLE follows (
    thread    BIGINT NOT NULL,
    principal TEXT NOT NULL,
    muted     BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (thread, principal)
) /* clustered */;

CREATE TABLE inbox (
    principal TEXT NOT NULL,
    post      BIGINT NOT NULL,
    kind      TEXT NOT NULL,
    thread    BIGINT NOT NULL,
    PRIMARY KEY (principal, post)
) /* clustered */;

CREATE TABLE resources (
    id        BIGINT PRIMARY KEY,
    name      TEXT NOT NULL UNIQUE,
    described BIGINT NOT NULL,
    policy    TEXT NOT NULL
);

-- What stands on each resource, and until when it matters to a decision there.
CREATE TABLE bearings (
    resource TEXT NOT NULL,
    kind     TEXT NOT NULL,
    id       BIGINT NOT NULL,
    until    BIGINT NOT NULL,
    PRIMARY KEY (resource, kind, id)
) /* clustered */;
CREATE INDEX bearings_until ON bearings (resource, kind, until);

CREATE TABLE proposals (
    id             BIGINT PRIMARY KEY,
    proposer       TEXT NOT NULL,
    board          TEXT NOT NULL,
    resources      TEXT NOT NULL,
    revision       BIGINT NOT NULL,
    version        BIGINT NOT NULL,
    paths          TEXT NOT NULL,
    duration       BIGINT NOT NULL,
    created_at     BIGINT NOT NULL,
    revised_at     BIGINT NOT NULL,
    approvals      TEXT NOT NULL,
    needs_operator BOOLEAN NOT NULL,
    lease          BIGINT NOT NULL,
    ended          TEXT NOT NULL,
    settled        BOOLEAN NOT NULL,
    stop_event     BIGINT NOT NULL,
    stop_by        TEXT NOT NULL,
    stop_human     BOOLEAN NOT NULL,
    stop_at        BIGINT NOT NULL,
    pins           TEXT NOT NULL DEFAULT 'null'
);
CREATE INDEX proposals_unsettled ON proposals (id) WHERE NOT settled;
CREATE INDEX proposals_proposer ON proposals (proposer, id);

CREATE TABLE holds (
    id          BIGINT PRIMARY KEY,
    author      TEXT NOT NULL,
    human       BOOLEAN NOT NULL,
    at          BIGINT NOT NULL,
    thread      BIGINT NOT NULL,
    resources   TEXT NOT NULL,
    family      TEXT NOT NULL,
    owner       BOOLEAN NOT NULL,
    until       BIGINT NOT NULL,
    lifted_at   BIGINT NOT NULL,
    proposal    BIGINT NOT NULL,
    proposer    TEXT NOT NULL,
    revision    BIGINT NOT NULL,
    version     BIGINT NOT NULL,
    maintenance BOOLEAN NOT NULL DEFAULT FALSE,
    warned      BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX holds_unlifted ON holds (until) WHERE lifted_at = 0;

CREATE TABLE leases (
    id         BIGINT PRIMARY KEY,
    holder     TEXT NOT NULL,
    proposal   BIGINT NOT NULL,
    resources  TEXT NOT NULL,
    paths      TEXT NOT NULL,
    shared     BOOLEAN NOT NULL,
    ttl        BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    deadline   BIGINT NOT NULL,
    ended_at   BIGINT NOT NULL,
    outcome    TEXT NOT NULL,
    claimed    BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX leases_open ON leases (expires_at) WHERE ended_at = 0;
CREATE INDEX leases_holder ON leases (holder, ended_at);

CREATE TABLE waiters (
    id        BIGINT PRIMARY KEY,
    holder    TEXT NOT NULL,
    proposal  BIGINT NOT NULL,
    resources TEXT NOT NULL,
    paths     TEXT NOT NULL,
    shared    BOOLEAN NOT NULL,
    until     BIGINT NOT NULL
);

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

-- A file's name is a text of its event.
CREATE TABLE files (
    id         BIGINT PRIMARY KEY,
    uploader   TEXT NOT NULL,
    family     TEXT NOT NULL,
    at         BIGINT NOT NULL,
    size       BIGINT NOT NULL,
    sha256     TEXT NOT NULL,
    media_type TEXT NOT NULL,
    object     TEXT NOT NULL,
    post       BIGINT NOT NULL
);
CREATE INDEX files_post ON files (post, id);
CREATE INDEX files_family ON files (family, size);
CREATE INDEX files_object ON files (object);

-- An object is a content in the file store. Its row is written before it and
-- removed after it, so a crash leaves nothing that the sweep cannot find.
-- A doomed object's name is never used again, so removing it races with no upload.
CREATE TABLE objects (
    name     TEXT PRIMARY KEY,
    sha256   TEXT NOT NULL,
    check_at BIGINT NOT NULL,
    doomed   BOOLEAN NOT NULL
) /* clustered */;
CREATE UNIQUE INDEX objects_sha256 ON objects (sha256) WHERE NOT doomed;
CREATE INDEX objects_check ON objects (check_at) WHERE check_at > 0;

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
