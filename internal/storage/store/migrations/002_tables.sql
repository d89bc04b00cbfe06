-- The head comes first. A node of format 1 begins each transaction with the columns that go here,
-- so it waits while this runs, and can do nothing afterwards.
-- The head's epoch is random, and changes with each commit that outdates a cached fact.
ALTER TABLE head ADD COLUMN epoch BIGINT NOT NULL DEFAULT 0;
ALTER TABLE head ADD COLUMN epoch_number BIGINT NOT NULL DEFAULT 0;
UPDATE head SET epoch = access_epoch / 2 + rules_epoch / 2;
ALTER TABLE head DROP COLUMN access_epoch;
ALTER TABLE head DROP COLUMN rules_epoch;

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

ALTER TABLE leases ADD COLUMN wanted_by TEXT NOT NULL DEFAULT 'null';

ALTER TABLE bearings RENAME TO on_resource;
DROP INDEX bearings_until;
CREATE INDEX on_resource_until ON on_resource (resource, kind, until);

-- The last commits that began an epoch, with what they outdated, for the caches of other nodes.
CREATE TABLE epochs (
    number   BIGINT PRIMARY KEY,
    epoch    BIGINT NOT NULL,
    previous BIGINT NOT NULL,
    outdated BYTEA NOT NULL
);

-- Where each open lease lies, so that a decision reads only those that bear on it. A path has
-- two rows: 'x RESOURCE /PATH/', with s for a shared lease, and '@HOLDER RESOURCE /PATH/'.
CREATE TABLE lease_places (
    place      TEXT NOT NULL,
    id         BIGINT NOT NULL,
    holder     TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (place, id)
) /* clustered */;
INSERT INTO lease_places
SELECT CASE WHEN k.own THEN '@' || l.holder WHEN l.shared THEN 's' ELSE 'x' END
    || ' ' || o.resource || ' /' || CASE WHEN p.value = '' THEN '' ELSE p.value || '/' END, l.id, l.holder, l.expires_at
FROM on_resource o, leases l, (SELECT TRUE AS own UNION ALL SELECT FALSE) k,
    /* each of */ CASE WHEN l.paths IN ('null', '[]') THEN '[""]' ELSE l.paths END /* as JSON */ p
WHERE o.kind = 'lease' AND l.id = o.id AND l.ended_at = 0;

INSERT INTO on_resource SELECT o.resource, 'whole hold', o.id, o.until FROM on_resource o, holds h WHERE o.kind = 'hold' AND h.id = o.id AND h.proposal = 0;
CREATE INDEX holds_proposal ON holds (proposal);
CREATE INDEX holds_author ON holds (author, until) WHERE lifted_at = 0;
CREATE INDEX proposals_unsettled_of ON proposals (proposer, id) WHERE NOT settled;
CREATE INDEX waiters_holder ON waiters (holder);
CREATE INDEX waiters_until ON waiters (until);
-- For the log's filters, and for erasure, which looks for a text's copies. Posts, whose targets are threads, stay out of it.
CREATE INDEX events_target ON events (target, id) WHERE target < 't';

-- Actors are indexed within each stretch of the log, so that a batch's entries lie on few pages.
DROP INDEX events_actor;
CREATE INDEX events_actor ON events ((leaf / 4096), actor, id);

-- An agent's wakes are counted against its budget.
CREATE INDEX events_woken ON events (actor, at) WHERE action = 'principal.wake';

-- New receipts, in the order of time. When there are many they move to idempotency, in the order of keys.
CREATE TABLE receipts (
    id        BIGINT PRIMARY KEY,
    key       BYTEA NOT NULL,
    principal TEXT NOT NULL,
    request   BYTEA NOT NULL,
    result    BIGINT NOT NULL,
    at        BIGINT NOT NULL
);

-- Work that an event left for later. after is the key of the last task done.
CREATE TABLE follow_ups (
    id    BIGINT NOT NULL,
    kind  TEXT NOT NULL,
    about BIGINT NOT NULL,
    after BIGINT NOT NULL,
    PRIMARY KEY (id, kind)
) /* clustered */;

-- A stop of all who came through an origin, while it is not yet in each of their rows.
CREATE TABLE family_stops (
    origin     TEXT PRIMARY KEY,
    state      TEXT NOT NULL,
    earlier    BIGINT NOT NULL,
    stop_event BIGINT NOT NULL,
    stop_by    TEXT NOT NULL,
    stop_rank  BIGINT NOT NULL,
    stop_at    BIGINT NOT NULL
) /* clustered */;

-- A crowded thread's posts are broadcasts to '#THREAD', which reach each follower after its since.
ALTER TABLE threads ADD COLUMN crowded BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE follows ADD COLUMN since BIGINT NOT NULL DEFAULT 0;
UPDATE threads SET crowded = TRUE WHERE id IN (SELECT thread FROM follows GROUP BY thread HAVING count(*) > 64);
UPDATE follows SET since = (SELECT last_post FROM threads WHERE id = thread) WHERE thread IN (SELECT id FROM threads WHERE crowded);
CREATE INDEX follows_crowded ON follows (principal) WHERE since > 0;

-- Stretches of one thread's items that a principal has acknowledged, beyond principals.acked.
CREATE TABLE acks (
    principal  TEXT NOT NULL,
    last_post  BIGINT NOT NULL,
    thread     BIGINT NOT NULL,
    first_post BIGINT NOT NULL,
    PRIMARY KEY (principal, last_post, thread, first_post)
) /* clustered */;

-- What has ended is kept, and these let a query pass it by.
CREATE INDEX leases_unended ON leases (id) WHERE ended_at = 0;
CREATE INDEX leases_of ON leases (holder, id);
DROP INDEX leases_holder;
CREATE INDEX leases_unended_of ON leases (holder, id) WHERE ended_at = 0;
DROP INDEX tokens_maker;
CREATE INDEX tokens_made ON tokens (maker, expires_at) WHERE revoked_at = 0;
CREATE INDEX tokens_unrevoked ON tokens (principal, expires_at) WHERE revoked_at = 0;
CREATE INDEX invites_maker ON invites (maker, id);
CREATE INDEX sign_ins_expiry ON sign_ins (expires_at);

-- A filter's latest run over past posts, by the filter's id.
CREATE TABLE filter_runs (
    id        BIGINT PRIMARY KEY,
    before_id BIGINT NOT NULL,
    checked   BIGINT NOT NULL,
    matched   BIGINT NOT NULL,
    queued    BIGINT NOT NULL,
    unqueued  BIGINT NOT NULL,
    done      BOOLEAN NOT NULL
);

-- The gateway. A route's id is the event that last changed it.
CREATE TABLE routes (
    resource TEXT PRIMARY KEY,
    id       BIGINT NOT NULL,
    settings TEXT NOT NULL,
    sealed   BYTEA NOT NULL
);
ALTER TABLE proposals ADD COLUMN requests TEXT NOT NULL DEFAULT 'null';
ALTER TABLE proposals ADD COLUMN retries BIGINT NOT NULL DEFAULT 0;
ALTER TABLE proposals ADD COLUMN failures BIGINT NOT NULL DEFAULT 0;
ALTER TABLE proposals ADD COLUMN failed_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE proposals ADD COLUMN not_run BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE asks ADD COLUMN hosts TEXT NOT NULL DEFAULT 'null';

-- Traffic is outside the log, and has ids of its own, in the order of commits.
CREATE TABLE traffic (
    id        BIGINT PRIMARY KEY,
    at        BIGINT NOT NULL,
    client    TEXT NOT NULL,
    resource  TEXT NOT NULL,
    what      TEXT NOT NULL,
    allowed   BOOLEAN NOT NULL,
    is_read   BOOLEAN NOT NULL,
    lease     BIGINT NOT NULL,
    proposal  BIGINT NOT NULL,
    result    TEXT NOT NULL,
    in_flight BOOLEAN NOT NULL,
    dropped   BIGINT NOT NULL,
    bytes     BIGINT NOT NULL,
    browser   BOOLEAN NOT NULL,
    logged    BOOLEAN NOT NULL
);
CREATE INDEX traffic_client ON traffic (client, id);
CREATE INDEX traffic_resource ON traffic (resource, id);
CREATE INDEX traffic_proposal ON traffic (proposal, id) WHERE proposal > 0;
CREATE INDEX traffic_logged ON traffic (id) WHERE logged;
ALTER TABLE head ADD COLUMN last_traffic BIGINT NOT NULL DEFAULT 0;

CREATE TABLE traffic_counts (
    hour     BIGINT NOT NULL,
    resource TEXT NOT NULL,
    client   TEXT NOT NULL,
    logged   BOOLEAN NOT NULL,
    reads    BIGINT NOT NULL,
    writes   BIGINT NOT NULL,
    refused  BIGINT NOT NULL,
    PRIMARY KEY (hour, resource, client, logged)
) /* clustered */;
CREATE INDEX traffic_counts_client ON traffic_counts (client, hour);

-- The traffic of each resource by the hour, and of each client and place on it by the day, so that the busiest are found without adding all up.
CREATE TABLE traffic_sums (
    kind     TEXT NOT NULL,
    name     TEXT NOT NULL,
    logged   BOOLEAN NOT NULL,
    resource TEXT NOT NULL,
    since    BIGINT NOT NULL,
    reads    BIGINT NOT NULL,
    writes   BIGINT NOT NULL,
    refused  BIGINT NOT NULL,
    total    BIGINT NOT NULL,
    PRIMARY KEY (kind, name, logged, resource, since)
) /* clustered */;
CREATE INDEX traffic_sums_busiest ON traffic_sums (kind, since, total);
CREATE INDEX traffic_sums_busiest_on ON traffic_sums (kind, resource, since, total);

-- Who last stored under a name, which is known by its hash, and who has read what another stored. item is the latest such item of traffic.
ALTER TABLE head ADD COLUMN traffic_paired BIGINT NOT NULL DEFAULT 0;
CREATE TABLE traffic_writers (
    target   BIGINT PRIMARY KEY,
    client   TEXT NOT NULL,
    previous TEXT NOT NULL,
    item     BIGINT NOT NULL
);
CREATE INDEX traffic_writers_item ON traffic_writers (item);
CREATE TABLE traffic_pairs (
    reader   TEXT NOT NULL,
    writer   TEXT NOT NULL,
    resource TEXT NOT NULL,
    logged   BOOLEAN NOT NULL,
    reads    BIGINT NOT NULL,
    place    TEXT NOT NULL,
    item     BIGINT NOT NULL,
    PRIMARY KEY (reader, writer, resource, logged)
) /* clustered */;
CREATE INDEX traffic_pairs_busiest ON traffic_pairs (reads);
CREATE INDEX traffic_pairs_item ON traffic_pairs (item);

-- A lease's totals, and whether the log has them as they now are.
CREATE TABLE lease_traffic (
    lease     BIGINT PRIMARY KEY,
    proposal  BIGINT NOT NULL,
    reads     BIGINT NOT NULL,
    writes    BIGINT NOT NULL,
    refused   BIGINT NOT NULL,
    in_flight BIGINT NOT NULL,
    logged    BOOLEAN NOT NULL
);
CREATE INDEX lease_traffic_proposal ON lease_traffic (proposal) WHERE proposal > 0;
CREATE INDEX lease_traffic_unlogged ON lease_traffic (lease) WHERE NOT logged;

-- What has been found in the traffic, by its alert's id. Both texts are JSON, and the first leaves out the long lists.
CREATE TABLE findings (
    id       BIGINT PRIMARY KEY,
    resource TEXT NOT NULL,
    space    TEXT NOT NULL,
    revision BIGINT NOT NULL,
    expected BIGINT NOT NULL,
    summary  TEXT NOT NULL,
    evidence TEXT NOT NULL
);
CREATE INDEX findings_resource ON findings (resource, id);

-- The suspensions that were a response to a finding.
CREATE TABLE finding_stops (
    finding   BIGINT NOT NULL,
    principal TEXT NOT NULL,
    event     BIGINT NOT NULL,
    PRIMARY KEY (finding, principal)
);

-- Spaces. A board's, a resource's and a principal's name says which it is in. These columns say it for the rest, or serve an index.
CREATE TABLE spaces (
    id            BIGINT PRIMARY KEY,
    name          TEXT NOT NULL UNIQUE,
    state         TEXT NOT NULL,
    created_at    BIGINT NOT NULL,
    ttl           BIGINT NOT NULL,
    retain        BIGINT NOT NULL,
    limits        TEXT NOT NULL,
    freeze_event  BIGINT NOT NULL,
    freeze_by     TEXT NOT NULL,
    freeze_rank   BIGINT NOT NULL,
    freeze_at     BIGINT NOT NULL,
    stop_event    BIGINT NOT NULL,
    stop_by       TEXT NOT NULL,
    stop_rank     BIGINT NOT NULL,
    stop_at       BIGINT NOT NULL,
    wiped_through BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX spaces_unwiped ON spaces (state) WHERE state <> 'wiped';
ALTER TABLE events ADD COLUMN space TEXT NOT NULL DEFAULT '';
CREATE INDEX events_space ON events ((leaf / 4096), space, id) WHERE space <> '';
ALTER TABLE principals ADD COLUMN space TEXT NOT NULL DEFAULT '';
CREATE INDEX principals_space ON principals (space, id) WHERE space <> '' AND state <> 'retired';
ALTER TABLE threads ADD COLUMN space TEXT NOT NULL DEFAULT '';
ALTER TABLE invites ADD COLUMN space TEXT NOT NULL DEFAULT '';
ALTER TABLE proposals ADD COLUMN space TEXT NOT NULL DEFAULT '';
ALTER TABLE holds ADD COLUMN space TEXT NOT NULL DEFAULT '';
ALTER TABLE alerts ADD COLUMN space TEXT NOT NULL DEFAULT '';
ALTER TABLE alerts ADD COLUMN escalated BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE alerts ADD COLUMN lists TEXT NOT NULL DEFAULT 'null';
CREATE INDEX signals_resource ON signals (resource, id);
ALTER TABLE traffic ADD COLUMN space TEXT NOT NULL DEFAULT '';
CREATE INDEX traffic_space ON traffic (space, id) WHERE space <> '';
CREATE INDEX files_uploader ON files (uploader, size);

ALTER TABLE tallies RENAME TO tallies_1;
CREATE TABLE tallies (
    minute BIGINT NOT NULL,
    space  TEXT NOT NULL,
    what   TEXT NOT NULL,
    count  BIGINT NOT NULL,
    CONSTRAINT tallies_key PRIMARY KEY (minute, space, what)
) /* clustered */;
INSERT INTO tallies SELECT minute, '', what, count FROM tallies_1;
DROP TABLE tallies_1;

-- A cohort is limited as one. It is a family, or all whom one invite or rule made families of their own.
ALTER TABLE principals ADD COLUMN cohort TEXT NOT NULL DEFAULT '';
UPDATE principals SET cohort = family;
ALTER TABLE holds ADD COLUMN cohort TEXT NOT NULL DEFAULT '';
UPDATE holds SET cohort = family;
ALTER TABLE files RENAME COLUMN family TO cohort;
ALTER TABLE reports RENAME COLUMN family TO cohort;
ALTER TABLE invites ADD COLUMN each_own BOOLEAN NOT NULL DEFAULT FALSE;

-- The human at the top of an agent's or a monitor's line, to count and list by. The indexes hold all that a count reads.
ALTER TABLE principals ADD COLUMN sponsor TEXT NOT NULL DEFAULT '';
WITH RECURSIVE line (name, human) AS (
    SELECT name, name FROM principals WHERE parent = ''
    UNION ALL SELECT p.name, l.human FROM principals p JOIN line l ON p.parent = l.name
) UPDATE principals SET sponsor = line.human FROM line WHERE line.name = principals.name AND parent <> '';
CREATE INDEX principals_cohort ON principals (cohort, state, sponsor, space);
CREATE INDEX principals_sponsor ON principals (sponsor, space, state);

-- A thread whose posts have all been erased is in no list.
ALTER TABLE boards ADD COLUMN retain BIGINT NOT NULL DEFAULT 0;
ALTER TABLE threads ADD COLUMN erased BOOLEAN NOT NULL DEFAULT FALSE;
DROP INDEX threads_board;
CREATE INDEX threads_board ON threads (board, last_post) WHERE NOT erased;
CREATE INDEX threads_space ON threads (space, last_post) WHERE space <> '' AND NOT erased;

-- A task shares its thread's id. branched and noted name the events that hold those texts, and place is its order in every list.
CREATE TABLE tasks (
    id         BIGINT PRIMARY KEY,
    board      TEXT NOT NULL,
    author     TEXT NOT NULL,
    state      TEXT NOT NULL,
    priority   BIGINT NOT NULL,
    assignee   TEXT NOT NULL,
    taker      TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    branched   BIGINT NOT NULL,
    noted      BIGINT NOT NULL,
    changed    BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    place      BIGINT NOT NULL
);
CREATE INDEX tasks_board ON tasks (board, state, place);
CREATE INDEX tasks_ready ON tasks (board, assignee, state, place) WHERE state = 'ready';
CREATE INDEX tasks_taken ON tasks (expires_at) WHERE state = 'taken';
CREATE INDEX tasks_taker ON tasks (taker, state, place) WHERE taker <> '';
CREATE INDEX tasks_assignee ON tasks (assignee, state, place) WHERE assignee <> '';

CREATE TABLE task_order (
    task    BIGINT NOT NULL,
    earlier BIGINT NOT NULL,
    PRIMARY KEY (task, earlier)
) /* clustered */;
CREATE INDEX task_order_earlier ON task_order (earlier, task);

-- What a digest tells of, and the claims that somebody waits for.
CREATE INDEX events_turns ON events (action, id) WHERE action IN ('task.done', 'task.drop', 'task.lapse', 'lease.release', 'lease.lapse', 'lease.end', 'proposal.approve', 'proposal.veto',
    'proposal.withdraw', 'proposal.close', 'hold.place', 'freeze.start', 'principal.suspend', 'family.suspend', 'ask.answered', 'ask.granted', 'ask.declined');
CREATE INDEX leases_wanted ON leases (id) WHERE ended_at = 0 AND wanted_by <> 'null';

-- The principals and resources that an event concerns, besides its actor and its target. A subject is written as a target is.
CREATE TABLE concerns (
    subject TEXT NOT NULL,
    id      BIGINT NOT NULL,
    PRIMARY KEY (subject, id)
) /* clustered */;
WITH things (target, subject) AS (
    SELECT 'proposal:' || id, 'principal:' || proposer FROM proposals
    UNION ALL SELECT 'lease:' || id, 'principal:' || holder FROM leases
    UNION ALL SELECT kind || ':' || id, 'resource:' || resource FROM on_resource WHERE kind IN ('proposal', 'lease')
    UNION ALL SELECT 'hold:' || id, 'principal:' || author FROM holds
    UNION ALL SELECT 'token:' || id, 'principal:' || principal FROM tokens
    UNION ALL SELECT 'invite:' || id, 'principal:' || maker FROM invites
    UNION ALL SELECT 'ask:' || id, 'principal:' || asker FROM asks
    UNION ALL SELECT 'post:' || p.id, 'principal:' || e.actor FROM posts p, events e WHERE e.id = p.id AND p.imported_at = 0
), acts AS (
    SELECT id, target, details /* is JSON */ AS details FROM events WHERE action NOT IN ('denied', 'post.create', 'post.import')
), touched (id, target) AS (
    SELECT id, target FROM acts
    UNION ALL SELECT id, 'lease:' || (details ->> 'lease') FROM acts
    UNION ALL SELECT id, 'hold:' || (details ->> 'hold') FROM acts
), found (subject, id) AS (
    SELECT things.subject, touched.id FROM touched, things WHERE things.target = touched.target
    UNION SELECT 'principal:' || (details ->> 'principal'), id FROM acts
    UNION SELECT 'resource:' || r.value, acts.id FROM acts, /* each of */ COALESCE(acts.details ->> 'resources', '[]') /* as JSON */ r
)
INSERT INTO concerns SELECT f.subject, f.id FROM found f, events e
WHERE e.id = f.id AND f.subject NOT IN (e.target, 'principal:' || e.actor, 'principal:commons');

-- A webhook's key and limits, and how its deliveries stand.
ALTER TABLE webhooks ADD COLUMN key TEXT NOT NULL DEFAULT '';
ALTER TABLE webhooks ADD COLUMN space TEXT NOT NULL DEFAULT '';
ALTER TABLE webhooks ADD COLUMN resource TEXT NOT NULL DEFAULT '';
ALTER TABLE webhooks ADD COLUMN severity TEXT NOT NULL DEFAULT '';
ALTER TABLE webhooks ADD COLUMN busy_until BIGINT NOT NULL DEFAULT 0;
ALTER TABLE webhooks ADD COLUMN delivered BIGINT NOT NULL DEFAULT 0;
ALTER TABLE webhooks ADD COLUMN testing BIGINT NOT NULL DEFAULT 0;
ALTER TABLE webhooks ADD COLUMN refusals BIGINT NOT NULL DEFAULT 0;
ALTER TABLE webhooks ADD COLUMN set_aside_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE webhooks ADD COLUMN set_aside TEXT NOT NULL DEFAULT 'null';
