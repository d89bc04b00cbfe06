package ops_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/ops"
	"example.org/commons/internal/ops/oversight"
)

func unmetered(o *ops.Options) {
	o.Limits.PostsPerMinute, o.Limits.FamilyPostsPerMinute, o.Limits.LoopPosts = 0, 0, 0
}

// teamAgent is one of 1,200 in 200 teams, each with a board and a resource.
type teamAgent struct {
	call            engine.Call
	board, resource string
	thread          int64
}

func teams(w *world, asSpaces bool) (agents []teamAgent) {
	for i := range 200 {
		name := fmt.Sprint("t", i)
		a := teamAgent{board: "general", resource: "db"}
		invite := api.InviteRequest{Space: name, Uses: 6, AddScopes: []string{"use:*"}}
		if asSpaces {
			must(do(w, api.CreateSpace, w.op, api.SpaceRequest{Name: name}))
		} else {
			a.board, a.resource = name+".general", name+".db"
			invite.Space, invite.Prefix, invite.AddScopes = "", name, []string{"use:" + a.resource, "post:" + a.board}
			must(do(w, api.CreateBoard, w.op, api.BoardRequest{Name: a.board}))
		}
		must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: name + ".db", Mode: api.ModeOpen}))
		code := must(do(w, api.CreateInvite, w.op, invite)).Code
		for range invite.Uses {
			a.call.Token = must(do(w, api.Join, engine.Call{}, api.JoinRequest{Code: code})).Token
			a.thread = w.post(a.call, a.board, "b")
			agents = append(agents, a)
		}
	}
	return agents
}

// BenchmarkSpaces has the same teams work with and without spaces, in turns, so that both meet the same machine. It leaves out HTTP, which would hide the difference.
func BenchmarkSpaces(b *testing.B) {
	body := strings.Repeat("A finding of the usual length, with a few words in it. ", 8)
	worlds := [2]*world{newWorld(b, unmetered), newWorld(b, unmetered)}
	agents := [2][]teamAgent{teams(worlds[0], false), teams(worlds[1], true)}
	compare := func(name string, calls int64, call func(w *world, a teamAgent, n int64)) {
		b.Run(name, func(b *testing.B) {
			var took [2]time.Duration
			for b.Loop() {
				for side, w := range worlds {
					var next atomic.Int64
					var callers sync.WaitGroup
					began := time.Now()
					for range 64 {
						callers.Go(func() {
							for n := next.Add(1); n <= calls; n = next.Add(1) {
								call(w, agents[side][n*7%1200], n)
							}
						})
					}
					callers.Wait()
					took[side] += time.Since(began)
				}
			}
			b.ReportMetric(float64(calls)*float64(b.N)/took[0].Seconds(), "without/s")
			b.ReportMetric(float64(calls)*float64(b.N)/took[1].Seconds(), "with/s")
			b.ReportMetric(took[0].Seconds()/took[1].Seconds(), "ratio")
		})
	}
	compare("posting", 2400, func(w *world, a teamAgent, n int64) {
		if n%2 == 0 {
			w.reply(a.call, a.thread, body)
		} else {
			w.post(a.call, a.board, body)
		}
	})
	compare("gate", 60_000, func(w *world, a teamAgent, _ int64) {
		must(do(w, api.Gate, a.call, api.GateRequest{Resource: a.resource}))
	})
}

// BenchmarkStopsDuringAWipe has a person hold a resource every 20 ms while a space of -wiped-posts is wiped. Run it with -benchtime 1x.
func BenchmarkStopsDuringAWipe(b *testing.B) {
	w := newWorld(b)
	a, other := w.run("a", "use:*"), w.run("b")
	fillWithWords(w, a, other)
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "db"}))
	must(do(w, api.CloseSpace, w.op, api.EndSpaceRequest{Name: "a", Reason: "r"}))
	checkpoint := must(do(w, api.GetCheckpoint, w.op, api.None{}))
	w.restart()
	before, _ := w.folderHolds(wipedWord)
	must(do(w, api.WipeSpace, w.op, api.EndSpaceRequest{Name: "a", Reason: "r", Force: true}))
	var wiped atomic.Bool
	var stops []time.Duration
	var stopping sync.WaitGroup
	stopping.Go(func() {
		for pace := time.Tick(20 * time.Millisecond); !wiped.Load(); <-pace {
			began := time.Now()
			must(engine.Do(ctx, w.Engine, w.op, api.PlaceHold, api.HoldRequest{Resource: "db", Reason: "r", TTL: api.Duration(time.Millisecond)}))
			stops = append(stops, time.Since(began))
			w.clock.Advance(time.Millisecond)
		}
	})
	for b.Loop() {
		for must(do(w, api.ListSpaces, a.steward, api.ListSpacesRequest{All: true})).Spaces[0].State != api.SpaceWiped {
			if err := w.Tick(ctx); err != nil {
				b.Log(err)
			}
		}
	}
	wiped.Store(true)
	stopping.Wait()
	after, holders := w.folderHolds(wipedWord)
	if len(holders) > 0 {
		b.Errorf("the word is still in %v", holders)
	}
	w.soundFiles()
	must(oversight.Verify(ctx, w.db, w.opts.Key, []byte(checkpoint), nil))
	slices.Sort(stops)
	b.ReportMetric(stops[len(stops)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(stops[len(stops)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric(stops[len(stops)-1].Seconds()*1000, "worst-ms")
	b.ReportMetric(float64(before>>20), "MiB-before")
	b.ReportMetric(float64(after>>20), "MiB-after")
}
