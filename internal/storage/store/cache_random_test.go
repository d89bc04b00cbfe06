package store_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/ledger"
	"example.org/commons/internal/storage/store"
)

var errInjected = errors.New("injected")

// Every kind of write and of cached fact is mixed at random, with steps that
// fail, commits that are lost or stored unacknowledged, and readers that linger.
func TestCachedFactsEqualTheDatabase(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			onBoth(t, func(t *testing.T, each []store.Options) {
				m := &mix{t: t, random: rand.New(rand.NewPCG(seed, 1)), lastEvent: 100}
				for i := range each {
					each[i].AroundCommit = m.aroundCommit
				}
				m.nodes = openNodes(t, each)
				if seed == 0 {
					m.nodes[0].LimitCache(20, 8)
				}
				for range 25 {
					m.round()
				}
			})
		})
	}
}

// mix draws names and ids from few, so that writes and facts meet.
type mix struct {
	t         *testing.T
	random    *rand.Rand
	nodes     []node
	lastEvent int64
	reasons   []int64 // events whose texts were stored, unless their step failed
}

const few = 4

func (m *mix) id() int64                 { return 1 + m.random.Int64N(few) }
func (m *mix) name(prefix string) string { return fmt.Sprint(prefix, m.id()) }
func (m *mix) oneIn(n int) bool          { return m.random.IntN(n) == 0 }
func (m *mix) node() node                { return m.nodes[m.random.IntN(len(m.nodes))] }

// round runs a few batches, while one reader keeps the snapshot from before them.
func (m *mix) round() {
	lingering := must(m.node().Read(m.t.Context()))
	defer lingering.Close()
	if _, err := lingering.Lineage("nobody"); !errors.Is(err, store.ErrNotFound) {
		m.t.Fatal(err)
	}
	for range 4 {
		m.batch()
		m.compare("an old snapshot", lingering)
		m.compareReaders("after a batch")
	}
}

func (m *mix) batch() {
	tx, head, err := m.node().Write(m.t.Context())
	check(err)
	defer tx.Close()
	for range 1 + m.random.IntN(3) {
		_, txErr := tx.Step(nil, func() error {
			for range 1 + m.random.IntN(2) {
				check(m.change(tx))
			}
			m.compare("within a step", tx)
			if m.oneIn(5) {
				return errInjected
			}
			return nil
		})
		check(txErr)
	}
	m.compare("after the steps", tx)
	if m.oneIn(12) {
		return
	}
	if err := tx.Commit(head, "", nil); !errors.Is(err, errInjected) {
		check(err)
	}
}

func (m *mix) aroundCommit(commit func() error) error {
	if m.oneIn(3) {
		m.compareReaders("before a commit")
	}
	if m.oneIn(10) {
		return errInjected
	}
	check(commit())
	if m.oneIn(3) {
		m.compareReaders("before a commit is acknowledged")
	}
	if m.oneIn(6) {
		return errInjected
	}
	return nil
}

// compareReaders gives each fact a reader of its own, since a reader's first miss brings it up to date.
func (m *mix) compareReaders(when string) {
	for _, n := range m.nodes {
		for range 10 {
			n.read(func(tx *store.Tx) { m.compareOne(when, tx) })
		}
	}
}

func (m *mix) compare(when string, tx *store.Tx) {
	for range 6 {
		m.compareOne(when, tx)
	}
}

func (m *mix) compareOne(when string, tx *store.Tx) {
	load := m.fact(tx)
	got, gotErr := load()
	tx.Uncached(func() {
		want, wantErr := load()
		if !errors.Is(wantErr, store.ErrNotFound) {
			check(wantErr)
		}
		if !errors.Is(gotErr, wantErr) || !reflect.DeepEqual(got, want) {
			m.t.Fatalf("%s, the cache gave %T\n%+v (%v), and the database\n%+v (%v)", when, got, got, gotErr, want, wantErr)
		}
	})
}

func (m *mix) fact(tx *store.Tx) func() (any, error) {
	id, principal, board, resource := m.id(), m.name("p"), m.name("b"), m.name("r")
	facts := []func() (any, error){
		func() (any, error) { return tx.Freeze() },
		func() (any, error) { return tx.Lineage(principal) },
		func() (any, error) { return tx.Humans() },
		func() (any, error) { return tx.TokenByHash([]byte{0xff, byte(id)}) },
		func() (any, error) { return tx.Board(board) },
		func() (any, error) { return tx.Boards() },
		func() (any, error) { return tx.BoardFollows(principal) },
		func() (any, error) { return tx.BoardFollowed(board) },
		func() (any, error) { return tx.Filters() },
		func() (any, error) { return tx.Resource(resource) },
		func() (any, error) { return tx.Resources() },
		func() (any, error) { return tx.Lease(id) },
		func() (any, error) { return tx.Proposal(id) },
		func() (any, error) { return tx.OwnLeases(resource, principal, policy.Paths{"a/b"}) },
		func() (any, error) { return tx.FamilyStops() },
		func() (any, error) { return tx.Crowds(principal) },
		func() (any, error) { return tx.HoldsOn([]string{resource}, now) },
		func() (any, error) { return tx.UnsettledOn([]string{resource}) },
		func() (any, error) { return tx.ResourceState(resource, now) },
	}
	return facts[min(m.random.IntN(len(facts)+4), len(facts)-1)] // the last has the most to get wrong
}

// event logs an event with a post and texts of its own, and gives its id.
func (m *mix) event(tx *store.Tx) int64 {
	m.lastEvent++
	id := m.lastEvent
	e := ledger.Event{ID: id, Index: id, Time: now, Actor: m.name("p"), Texts: []ledger.Text{
		ledger.NewText(event.TextBody, fmt.Sprint("body ", id)),
		ledger.NewText(event.TextDescription, fmt.Sprint("description ", id)),
		ledger.NewText(event.TextCommand, fmt.Sprintf(`["run", "%d"]`, id)),
	}}
	check(tx.AddEvent(store.Event{Event: e, Hashes: []byte{1}}))
	check(tx.AddPost(store.Post{ID: id, Thread: id, Kind: api.PostHold}))
	m.reasons = append(m.reasons, id)
	return id
}

func (m *mix) recentEvent() int64 {
	if len(m.reasons) == 0 {
		return 0
	}
	return m.reasons[len(m.reasons)-1-m.random.IntN(min(len(m.reasons), 12))]
}

// resourcesOf gives a lease or a proposal the same one or two resources each time.
func resourcesOf(id int64) []string {
	return slices.Compact([]string{fmt.Sprint("r", id), fmt.Sprint("r", max(id, 3))})
}

func (m *mix) perhapsNow() time.Time {
	if m.oneIn(3) {
		return now.Add(-2 * time.Hour)
	}
	return time.Time{}
}

func (m *mix) change(tx *store.Tx) error {
	id := m.id()
	principal, board := fmt.Sprint("p", id), m.name("b")
	attention := []api.Attention{api.Normal, api.Following, api.Muted}[m.random.IntN(3)]
	changes := []func() error{
		func() error { return tx.SetFreeze(m.event(tx)) },
		func() error { return m.putPrincipal(tx, id) },
		func() error { return m.putPrincipal(tx, id) },
		func() error { return m.putPrincipal(tx, id) },
		func() error {
			return tx.RetireBelow(policy.Principal{Name: principal, Parent: m.parentOf(tx, id), Stop: policy.Stop{Event: m.event(tx)}})
		},
		func() error { return m.reparent(tx) },
		func() error { return m.addOrRevokeToken(tx, id) },
		func() error { return m.addOrRevokeToken(tx, id) },
		func() error {
			return tx.PutBoard(policy.Board{ID: id, Name: fmt.Sprint("b", id), Described: m.event(tx)})
		},
		func() error { return tx.FollowBoard(board, principal, attention, m.event(tx)) },
		func() error { return tx.AddFilter(m.event(tx), api.FilterHide) },
		func() error { return tx.Follow(id, m.name("p"), attention, m.event(tx)) },
		func() error { return tx.JoinCrowd(id, []string{m.name("p")}, m.event(tx)) },
		func() error {
			return tx.PutFamilyStop(policy.FamilyStop{Origin: "invite:1", State: api.Suspended, Stop: policy.Stop{Event: m.event(tx)}})
		},
		func() error { return tx.DropFamilyStop("invite:1") },
		func() error { return tx.DropFilter(m.recentEvent()) },
		func() error { return m.putResource(tx, id) },
		func() error { return m.putResource(tx, id) },
		func() error {
			coverage := policy.Coverage{Holder: principal, Resources: resourcesOf(id), Paths: policy.Paths{"a"}[:id%2]}
			return tx.PutLease(policy.Lease{ID: id, Coverage: coverage, EndedAt: m.perhapsNow()})
		},
		func() error { return m.putProposal(tx, id) },
		func() error { return m.putProposal(tx, id) },
		func() error {
			return tx.PutHold(policy.Hold{Stop: policy.Stop{Event: m.event(tx)}, Proposal: id * int64(m.random.IntN(2)), Resources: resourcesOf(id), LiftedAt: m.perhapsNow()})
		},
		func() error { return tx.SetHidden(store.Post{ID: m.recentEvent(), Kind: api.PostHold}, !m.oneIn(3)) },
		func() error { return tx.EraseText(m.recentEvent(), event.TextBody, []byte{1}) },
		func() error {
			changeWhatNoFactReads(tx, principal, id, m.event(tx))
			return nil
		},
	}
	return changes[m.random.IntN(len(changes))]()
}

func (m *mix) putResource(tx *store.Tx, id int64) error {
	return tx.PutResource(policy.Resource{ID: id, Name: fmt.Sprint("r", id), Described: m.event(tx)})
}

func (m *mix) putProposal(tx *store.Tx, id int64) error {
	return tx.PutProposal(policy.Proposal{ID: id, Resources: resourcesOf(id), Version: m.event(tx), Lease: m.random.Int64N(3), Settled: m.oneIn(4)})
}

// parentOf keeps p1 and p2 as humans, p3 under either, and p4 under p3.
func (m *mix) parentOf(tx *store.Tx, id int64) string {
	lineage, err := tx.Lineage(fmt.Sprint("p", id))
	if errors.Is(err, store.ErrNotFound) {
		return []string{"", "", "p1", "p3"}[id-1]
	}
	return must(lineage, err)[0].Parent
}

// putPrincipal stores a principal or, where that is missing, its parent.
func (m *mix) putPrincipal(tx *store.Tx, id int64) error {
	parent := m.parentOf(tx, id)
	if _, err := tx.Lineage(parent); parent != "" && errors.Is(err, store.ErrNotFound) {
		return m.putPrincipal(tx, int64(parent[1]-'0'))
	}
	return tx.UpdatePrincipal(policy.Principal{ID: id, Name: fmt.Sprint("p", id), Parent: parent, State: api.Active, Stop: policy.Stop{Event: m.event(tx)}})
}

func (m *mix) reparent(tx *store.Tx) error {
	to := 1 + m.random.Int64N(2)
	if _, err := tx.Lineage(fmt.Sprint("p", to)); errors.Is(err, store.ErrNotFound) {
		return m.putPrincipal(tx, to)
	}
	return tx.Reparent(fmt.Sprint("p", 3-to), fmt.Sprint("p", to))
}

func (m *mix) addOrRevokeToken(tx *store.Tx, id int64) error {
	if _, err := tx.Token(id); errors.Is(err, store.ErrNotFound) {
		return tx.AddToken(policy.Token{ID: id, Principal: m.name("p"), Maker: id - 1}, []byte{0xff, byte(id)})
	}
	_, err := tx.RevokeToken(id, now)
	return err
}
