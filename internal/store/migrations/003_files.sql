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
