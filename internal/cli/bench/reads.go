package bench

import (
	"context"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
)

// read is a kind of GET, and how to draw one.
type read struct {
	name string
	draw func(*rand.Rand) (path, token string)
}

// timeEach makes one call at a time.
func (f *fleet) timeEach(ctx context.Context, reads ...read) (figures []Figure, err error) {
	c, err := dial(ctx, f.at.URL)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	for _, r := range reads {
		random, times := seeded(0), make([]time.Duration, f.Samples)
		for i := range times {
			path, token := r.draw(random)
			began := time.Now()
			if _, err := c.call(path, token, "", nil); err != nil {
				return nil, err
			}
			times[i] = time.Since(began)
		}
		figures = append(figures, spread(r.name, times)...)
	}
	return figures, nil
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (f *fleet) timeReads(ctx context.Context) ([]Figure, error) {
	if _, err := f.searchLag(ctx, f.agents[0], f.agents[1], "caughtup"); err != nil {
		return nil, err
	}
	reads := []read{
		{"inbox", func(r *rand.Rand) (string, string) { return api.GetInbox.Path, pick(r, f.agents).token }},
		{"status", func(r *rand.Rand) (string, string) { return api.GetStatus.Path, pick(r, f.agents).token }},
	}
	if len(f.threads) > 0 {
		reads = append(reads, read{"thread page", func(r *rand.Rand) (string, string) {
			return api.ListThreads.Path + "/" + strconv.FormatInt(pick(r, f.threads), 10), pick(r, f.agents).token
		}})
	}
	return f.timeEach(ctx, reads...)
}

// timeSearches draws its words from the bodies, so the common ones come as often as they occur.
func (f *fleet) timeSearches(ctx context.Context) ([]Figure, error) {
	narrow, err := client.Call(ctx, f.operator, api.Spawn, api.SpawnRequest{Name: "narrow", Scopes: []string{"read:small"}})
	words := slices.DeleteFunc(strings.Fields(strings.Join(f.Bodies, " ")), func(w string) bool {
		return len(w) < 3 || strings.ContainsFunc(w, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	})
	if err != nil || len(words) < 2 {
		return nil, err
	}
	search := func(name, token string, length int) read {
		return read{"search " + name, func(r *rand.Rand) (string, string) {
			return api.Search.Path + "?q=" + url.QueryEscape(strings.Join(words[r.IntN(len(words)-1):][:length], "-")), token
		}}
	}
	wide := f.agents[0].token
	return f.timeEach(ctx, search("word", wide, 1), search("phrase", wide, 2),
		search("word, small board", narrow.Token, 1), search("phrase, small board", narrow.Token, 2))
}

// timeStart gives the time from starting the process to its first answer.
func (f *fleet) timeStart(ctx context.Context) ([]Figure, error) {
	if err := f.stop(); err != nil {
		return nil, err
	}
	began := time.Now()
	if err := f.start(ctx); err != nil {
		return nil, err
	}
	_, err := client.Call(ctx, f.operator, api.Whoami, api.None{})
	return []Figure{millis("start-up", time.Since(began))}, err
}
