package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"
)

type figure struct {
	Name  string
	Value float64
	Unit  string
}

// system starts afresh for every round.
type system struct {
	name    string
	measure func(context.Context) ([]figure, error)
}

// trial is the same work for each of its systems.
type trial struct {
	name    string
	systems []system
}

func (o *options) trials() []trial {
	posts := func(clients int, d time.Duration) []string {
		return []string{"--clients", fmt.Sprint(clients), "--duration", d.String()}
	}
	durable := func(clients int) []system {
		systems := []system{o.sqlite(posts(clients, o.duration)...), o.peer("NATS", startNATS, clients, o.duration), o.peer("Redis", startRedis, clients, o.duration)}
		if o.postgres != "" {
			systems = append(systems, o.onPostgres(posts(clients, o.duration)...))
		}
		return systems
	}
	onBoth := func(args ...string) []system {
		if o.postgres == "" {
			return []system{o.sqlite(args...)}
		}
		return []system{o.sqlite(args...), o.onPostgres(args...)}
	}
	trials := []trial{
		{"posts-64", durable(64)},
		{"posts-512", durable(512)},
		{"held", []system{o.sqlite(posts(512, o.held)...), o.peer("NATS", startNATS, 512, o.held)}},
		{"gate", []system{o.sqlite("gate", "--duration", o.duration.String())}},
		{"veto", []system{o.sqlite("veto")}},
		{"govern", onBoth("govern")},
		{"alert-1200", []system{o.sqlite("alert", "--agents", "1200")}},
		{"alert-12000", []system{o.sqlite("alert", "--agents", "12000")}},
		{"fleet-1200", []system{o.sqlite("fleet", "--agents", "1200", "--messages", "70000")}},
		{"fleet-12000", []system{o.sqlite("fleet", "--agents", "12000", "--messages", "700000")}},
		{"proxy", []system{{"Commons", o.requestsByCommons}, {"Squid", o.requestsBySquid}}},
		{"download", []system{o.memory("inspected", true, download), o.memory("uninspected", false, download)}},
		{"tunnels", []system{o.memory("HTTP/1.1", true, o.idle("http/1.1")), o.memory("HTTP/2", true, o.idle("h2")), o.memory("uninspected", false, o.idle("http/1.1"))}},
		{"scan", []system{o.scanByCommons(false), o.scanByGoAccess()}},
		{"scan-all-new", []system{o.scanByCommons(true)}},
	}
	if o.postgres != "" {
		trials = append(trials, trial{"pgbench", []system{o.queries("Commons", o.databaseByCommons), o.queries("PgBouncer", o.databaseByPgBouncer)}})
	}
	return trials
}

// run has the systems take turns, so that a slow spell of the machine falls on all of them.
func (t trial) run(ctx context.Context, rounds int, out io.Writer) error {
	type row struct{ system, name, unit string }
	var rows []row
	values := map[row][]float64{}
	for range rounds {
		for _, s := range t.systems {
			figures, err := s.measure(ctx)
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			for _, f := range figures {
				r := row{s.name, f.Name, f.Unit}
				if values[r] == nil {
					rows = append(rows, r)
				}
				values[r] = append(values[r], f.Value)
			}
		}
	}
	text := t.name + ": median (least to most)\n"
	for _, r := range rows {
		v := slices.Sorted(slices.Values(values[r]))
		text += fmt.Sprintf("  %-11s %-46s %10.2f %-8s (%.2f to %.2f)\n", r.system, r.name, (v[len(v)/2]+v[(len(v)-1)/2])/2, r.unit, v[0], v[len(v)-1])
	}
	_, err := io.WriteString(out, text)
	return err
}
