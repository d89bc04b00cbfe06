CREATE INDEX events_at ON events (at, leaf);
CREATE INDEX events_denied ON events (at) WHERE action = 'denied';
