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
    freeze_event BIGINT NOT NULL
);
INSERT INTO head VALUES (1, 0, 0, 0, NULL, '', '', 1, 1, 0);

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
    acked      BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX principals_parent ON principals (parent);
CREATE INDEX principals_family ON principals (family, state);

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
    archived  BOOLEAN NOT NULL
);

CREATE TABLE threads (
    id        BIGINT PRIMARY KEY,
    board     TEXT NOT NULL,
    kind      TEXT NOT NULL,
    members   TEXT NOT NULL,
    resources TEXT NOT NULL,
    posts     BIGINT NOT NULL,
    last_post BIGINT NOT NULL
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
    imported_at BIGINT NOT NULL
);
CREATE INDEX posts_thread ON posts (thread, id);

CREATE TABLE imports (
    key  TEXT PRIMARY KEY,
    post BIGINT NOT NULL
) /* clustered */;

CREATE TABLE follows (
    thread    BIGINT NOT NULL,
    principal TEXT NOT NULL,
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
    stop_at        BIGINT NOT NULL
);
CREATE INDEX proposals_unsettled ON proposals (id) WHERE NOT settled;
CREATE INDEX proposals_proposer ON proposals (proposer, id);

CREATE TABLE holds (
    id        BIGINT PRIMARY KEY,
    author    TEXT NOT NULL,
    human     BOOLEAN NOT NULL,
    at        BIGINT NOT NULL,
    thread    BIGINT NOT NULL,
    resources TEXT NOT NULL,
    family    TEXT NOT NULL,
    owner     BOOLEAN NOT NULL,
    until     BIGINT NOT NULL,
    lifted_at BIGINT NOT NULL,
    proposal  BIGINT NOT NULL,
    proposer  TEXT NOT NULL,
    revision  BIGINT NOT NULL,
    version   BIGINT NOT NULL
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
    outcome    TEXT NOT NULL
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
