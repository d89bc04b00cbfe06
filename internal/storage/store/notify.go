package store

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// maxPayload is under PostgreSQL's limit of 8000 bytes for one notification.
	maxPayload = 7900
	// listenProbe is how long a silent connection is trusted before it is pinged.
	listenProbe = 5 * time.Second
)

// notify tells the other nodes, at commit, which topics have changed.
func (tx *Tx) notify(node string, topics []string) error {
	for len(topics) > 0 {
		payload := []byte(node)
		for len(topics) > 0 && len(payload)+len(topics[0]) < maxPayload {
			payload, topics = append(append(payload, ' '), topics[0]...), topics[1:]
		}
		if err := tx.exec(reads(), `SELECT pg_notify('commons', ?)`, string(payload)); err != nil {
			return err
		}
	}
	return nil
}

// Listen reports the topics that nodes other than this one commit, until its
// connection fails or ctx ends. It calls connected once it is listening, since
// whatever came before was missed. It is only for a Shared database.
func (db *DB) Listen(ctx context.Context, node string, connected func(), changed func(topics []string)) error {
	config, err := postgresConfig(db.opts.URL)
	if err != nil {
		return err
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	if _, err := conn.Exec(ctx, "LISTEN commons"); err != nil {
		return err
	}
	connected()
	for {
		probe, cancel := context.WithTimeout(ctx, listenProbe)
		n, err := conn.WaitForNotification(probe)
		cancel()
		switch {
		case err == nil:
			if from, topics, _ := strings.Cut(n.Payload, " "); from != node {
				changed(strings.Fields(topics))
			}
		case errors.Is(probe.Err(), context.DeadlineExceeded) && ctx.Err() == nil:
			ping, cancel := context.WithTimeout(ctx, listenProbe)
			err = conn.Ping(ping)
			cancel()
		}
		if err != nil {
			return err
		}
	}
}
