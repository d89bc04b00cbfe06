package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

func (o *options) readBodies(ctx context.Context) (bodies [][]byte, err error) {
	out, err := command(ctx, o.commons, "bench", "bodies", o.file).Output()
	for lines := json.NewDecoder(bytes.NewReader(out)); err == nil && lines.More(); {
		var line struct{ Body string }
		err = lines.Decode(&line)
		bodies = append(bodies, []byte(line.Body))
	}
	return bodies, err
}

func (o *options) commonsBench(ctx context.Context, args []string, more ...string) (figures []figure, err error) {
	out, err := command(ctx, o.commons, slices.Concat([]string{"bench"}, args, more, []string{"--json", "--dir", o.dir, "--bodies", o.file})...).Output()
	if err != nil {
		return nil, errors.Join(err, errors.New(string(out)))
	}
	err = json.Unmarshal(out, &figures)
	return figures, err
}

func (o *options) sqlite(args ...string) system {
	return system{"Commons", func(ctx context.Context) ([]figure, error) { return o.commonsBench(ctx, args) }}
}

func (o *options) onPostgres(args ...string) system {
	return system{"on Postgres", func(ctx context.Context) ([]figure, error) {
		return o.withDatabase(ctx, func(url string) ([]figure, error) { return o.commonsBench(ctx, args, "--database", url) })
	}}
}

// withDatabase gives measure the URL of an empty database, which it then drops.
func (o *options) withDatabase(ctx context.Context, measure func(url string) ([]figure, error)) (_ []figure, err error) {
	at, err := url.Parse(o.postgres)
	if err != nil {
		return nil, errors.New("-postgres is not a URL")
	}
	admin, err := pgx.Connect(ctx, o.postgres)
	if err != nil {
		return nil, err
	}
	defer func() { _ = admin.Close(ctx) }()
	name := "bench_" + strings.ToLower(rand.Text())
	if _, err := admin.Exec(ctx, "CREATE DATABASE "+name); err != nil {
		return nil, err
	}
	defer func() {
		_, dropErr := admin.Exec(context.WithoutCancel(ctx), "DROP DATABASE "+name+" WITH (FORCE)")
		err = errors.Join(err, dropErr)
	}()
	at.Path = "/" + name
	return measure(at.String())
}
