package store_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
	"example.org/commons/internal/storage/store/storetest"
)

func openAndClose(t *testing.T, opts store.Options) error {
	db, err := store.Open(t.Context(), opts)
	if err != nil {
		return err
	}
	return db.Close()
}

func TestNewerDataIsRefusedUntouched(t *testing.T) {
	opts := store.Options{Dir: filepath.Join(t.TempDir(), "a folder?#%")}
	file := filepath.Join(opts.Dir, store.FileName)
	if err := errors.Join(os.Mkdir(opts.Dir, 0o700), openAndClose(t, opts)); err != nil {
		t.Fatal(err)
	}
	plain := filepath.Join(t.TempDir(), "plain.db")
	renameErr := os.Rename(file, plain)
	db, openErr := sql.Open("sqlite", plain)
	_, execErr := db.ExecContext(t.Context(), `INSERT INTO format_versions (version_id, is_applied) VALUES (9999, 1)`)
	if err := errors.Join(renameErr, openErr, execErr, db.Close(), os.Rename(plain, file)); err != nil {
		t.Fatal(err)
	}

	before, beforeErr := os.ReadFile(file)
	if err := openAndClose(t, opts); !errors.Is(err, store.ErrNewerFormat) {
		t.Fatalf("got %v", err)
	}
	after, afterErr := os.ReadFile(file)
	if err := errors.Join(beforeErr, afterErr); err != nil || !bytes.Equal(before, after) {
		t.Fatalf("the file changed (%v)", err)
	}
}

func TestNodesThatStartTogetherMigrateOnce(t *testing.T) {
	opts := store.Options{URL: storetest.PostgresURL(t)}
	var wg sync.WaitGroup
	for range 6 {
		wg.Go(func() {
			if err := openAndClose(t, opts); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	storetest.Exec(t, opts.URL, `INSERT INTO format_versions (version_id, is_applied) VALUES (9999, true)`)
	if err := openAndClose(t, opts); !errors.Is(err, store.ErrNewerFormat) {
		t.Fatalf("got %v", err)
	}
}

// Format 1 says only whether a stop was a person's.
func TestStopsOfFormat1GetTheirAuthorsRank(t *testing.T) {
	authors := []struct {
		name, grants string
		human        bool
		want         policy.Rank
	}{
		{"agent", `[{"scope":"admin"}]`, false, policy.RankAgent},
		{"person", `[{"scope":"post:admin"}]`, true, policy.RankPerson},
		{"operator", `[{"scope":"read:*"},{"scope":"admin"}]`, true, policy.RankOperator},
	}
	var rows strings.Builder
	for i, a := range authors {
		rows.WriteString(strings.NewReplacer("$id", fmt.Sprint(i+1), "$name", a.name, "$human", fmt.Sprint(a.human), "$grants", a.grants).Replace(`
			INSERT INTO principals (id, name, kind, parent, family, state, stop_event, stop_by, stop_human, stop_at, grants, created_at) VALUES
				($id, '$name', '', '', '', 'active', 0, '', FALSE, 0, '$grants', 0),
				(1$id, 'by-$name', '', '', '', 'suspended', 1, '$name', $human, 1, '[]', 0);
			INSERT INTO closed_origins VALUES ('by-$name', 1, '$name', $human, 1);
			INSERT INTO proposals VALUES ($id, '', '', '[]', 1, 1, '[]', 0, 0, 0, '[]', FALSE, 0, 'vetoed', TRUE, 1, '$name', $human, 1, 'null');
			INSERT INTO holds VALUES ($id, '$name', $human, 1, 0, '[]', '', FALSE, 0, 0, 0, '', 0, 0, FALSE, 0);
			INSERT INTO actions VALUES ($id, 'hide', '$name', $human, '', '', '', 0, 1);`))
	}
	onBoth(t, func(t *testing.T, each []store.Options) {
		check(store.MakeFormat(t.Context(), each[0], 1, rows.String()))
		openNode(t, each[0]).read(func(tx *store.Tx) {
			for i, a := range authors {
				id := int64(i + 1)
				for what, got := range map[string]policy.Rank{
					"suspension":    must(tx.Lineage("by-" + a.name))[0].Stop.Rank,
					"closed origin": must(tx.ClosedOrigin("by-" + a.name)).Rank,
					"veto":          must(tx.Proposal(id)).End.Rank,
					"hold":          must(tx.Hold(id)).Rank,
					"action":        must(tx.Action(id)).Rank,
				} {
					if got != a.want {
						t.Errorf("the %s's %s has rank %d, want %d", a.name, what, got, a.want)
					}
				}
			}
		})
	})
}

func TestWhatStandsInFormat1StillStands(t *testing.T) {
	rows := `
		INSERT INTO resources VALUES (1, 'db', 0, '{}');
		INSERT INTO leases VALUES
			(1, 'ada', 0, '["db"]', '["a/b","\u00e9"]', FALSE, 0, 0, 9000000000000000, 0, 0, '', FALSE),
			(2, 'bob', 0, '["gpu"]', 'null', TRUE, 0, 0, 9000000000000000, 0, 0, '', FALSE),
			(3, 'ada', 0, '["db"]', 'null', FALSE, 0, 0, 9000000000000000, 0, 5, '', FALSE);
		INSERT INTO holds VALUES (4, 'ada', FALSE, 1, 0, '["db"]', '', FALSE, 0, 0, 0, '', 0, 0, FALSE, 0);
		INSERT INTO bearings VALUES ('db', 'lease', 1, 9223372036854775807), ('gpu', 'lease', 2, 9223372036854775807),
			('db', 'lease', 3, 0), ('db', 'hold', 4, 9223372036854775807);
		INSERT INTO threads (id, board, kind, members, resources, posts, last_post) VALUES (5, 'general', '', 'null', 'null', 2, 9);`
	for i := range policy.MostFollowers + 1 {
		rows += fmt.Sprintf("INSERT INTO follows VALUES (5, 'p%d', FALSE);", i)
	}
	onBoth(t, func(t *testing.T, each []store.Options) {
		check(store.MakeFormat(t.Context(), each[0], 1, rows))
		openNode(t, each[0]).read(func(tx *store.Tx) {
			inTheWay := func(resource, path string, shared bool) int {
				return len(must(tx.InTheWay(resource, policy.Coverage{Paths: policy.Paths{path}, Shared: shared}, "", now)))
			}
			got := fmt.Sprint(inTheWay("db", "a", true), inTheWay("db", "é/x", false), inTheWay("db", "c", false), inTheWay("gpu", "c", false), inTheWay("gpu", "c", true),
				len(must(tx.OwnLeases("gpu", "bob", nil))), len(must(tx.ResourceState("db", now)).Holds), must(tx.Crowds("p0")))
			if want := "1 1 0 1 0 1 1 [{5 false 9}]"; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	})
}

func TestFormat1GetsItsSponsorsAndConcerns(t *testing.T) {
	rows := `
		INSERT INTO principals (id, name, kind, parent, family, state, stop_event, stop_by, stop_human, stop_at, grants, created_at) VALUES
			(1, 'ada', 'human', '', '', 'active', 0, '', FALSE, 0, '[]', 0),
			(2, 'lead', 'agent', 'ada', '', 'active', 0, '', FALSE, 0, '[]', 0),
			(3, 'dev', 'agent', 'lead', '', 'active', 0, '', FALSE, 0, '[]', 0);
		INSERT INTO proposals VALUES (4, 'dev', '', '["db"]', 1, 1, '[]', 0, 0, 0, '[]', FALSE, 0, 'vetoed', TRUE, 1, 'ada', TRUE, 1, 'null');
		INSERT INTO leases VALUES (6, 'dev', 0, '["gpu"]', 'null', FALSE, 0, 0, 0, 0, 5, '', FALSE);
		INSERT INTO bearings VALUES ('db', 'proposal', 4, 0), ('gpu', 'lease', 6, 0);
		INSERT INTO events VALUES
			(4, 0, 0, 'dev', 0, 'proposal.create', 'proposal:4', '{"resources":["db"]}', ''),
			(5, 1, 0, 'ada', 0, 'proposal.veto', 'proposal:4', '{}', ''),
			(7, 2, 0, 'dev', 0, 'lease.renew', 'lease:6', '{}', ''),
			(8, 3, 0, 'ada', 0, 'lease.release', 'resource:gpu', '{"lease":6}', ''),
			(9, 4, 0, 'ada', 0, 'moderation.lock', 'thread:1', '{"principal":"dev"}', ''),
			(10, 5, 0, 'commons', 0, 'alert.open', 'thread:10', '{"resources":["db","gpu"]}', ''),
			(11, 6, 0, 'lead', 0, 'denied', 'proposal:4', '{}', '');`
	onBoth(t, func(t *testing.T, each []store.Options) {
		check(store.MakeFormat(t.Context(), each[0], 1, rows))
		openNode(t, each[0]).read(func(tx *store.Tx) {
			about := func(subject event.Target) (ids []int64) {
				for _, e := range must(tx.Events(store.EventFilter{About: []event.Target{subject}}, store.Window{Limit: 10})) {
					ids = append(ids, e.ID)
				}
				return ids
			}
			got := fmt.Sprint(must(tx.SponsorCounts()), about("principal:dev"), about("resource:db"), about("resource:gpu"))
			if want := "[{{ada 2} }] [4 5 7 8 9] [4 5 10] [7 8 10]"; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	})
}
