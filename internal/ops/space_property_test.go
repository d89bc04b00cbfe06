package ops_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/policy"
)

var spaceSeeds = flag.Int("space-seeds", 2, "how many seeds the test of two spaces plays")

// side is one of two spaces. Its mark is in all its names and words, so a reply that has the other's mark leaks.
type side struct {
	run
	mark    string
	callers []engine.Call
	ids     map[string][]int64 // that it has been told of, by the last word of the operation's path
}

// spacePlay fills in random requests for every operation in the registry, so a new one is covered as it is added.
type spacePlay struct {
	*world
	rand      *rand.Rand
	sides     [2]*side
	succeeded map[string]int
}

func TestNothingOfOneSpaceReachesTheOther(t *testing.T) {
	t.Parallel()
	succeeded := map[string]int{}
	// The play must get far enough to have anything to leak. A new operation changes what each seed plays.
	missing := []string{
		"create-post", "search", "get-feed", "get-inbox", "propose", "approve", "place-hold", "veto", "take-lease", "list-leases", "get-resource",
		"claim", "gate", "create-ask", "create-report", "list-events", "list-traffic", "record-signal", "spawn", "get-digest", "start-freeze",
		"create-task", "create-tasks", "list-tasks", "get-task", "change-task", "take-next-task", "take-task", "finish-task", "drop-task", "release-task", "hand-over-task",
	}
	const spareSeeds = 8
	for seed := 0; seed < *spaceSeeds || len(missing) > 0; seed++ {
		if seed == *spaceSeeds+spareSeeds {
			t.Fatalf("these never succeeded: %v", missing)
		}
		p := newSpacePlay(newWorld(t), uint64(seed), succeeded)
		for step := range 3000 {
			p.step(fmt.Sprintf("seed %d, step %d", seed, step))
		}
		p.verify()
		missing = slices.DeleteFunc(missing, func(name string) bool { return succeeded[name] > 0 })
	}
	if succeeded[policy.Stranger] < 20 {
		t.Errorf("the spaces met only %d times", succeeded[policy.Stranger])
	}
}

func newSpacePlay(w *world, seed uint64, succeeded map[string]int) *spacePlay {
	p := &spacePlay{world: w, rand: rand.New(rand.NewPCG(seed, 18)), succeeded: succeeded}
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "gpu", Approvals: new(0), ReviewWindow: atOnce, Veto: api.VetoAnyone, Capacity: new(2), WaveCount: new(2)}))
	must(do(w, api.CreateResource, w.op, api.ResourceRequest{Name: "repo", Mode: api.ModeLease}))
	for i, mark := range []string{"zebra", "quoll"} {
		s := &side{run: w.run(mark, "moderate:*", "use:*", "own:*", "signal:*", "spawn", "use:gpu", "review:gpu", "signal:gpu", "use:repo", "review:repo"), mark: mark}
		// A steward's name is a person's, and no secret.
		s.steward = w.onlyHuman(fmt.Sprint("person", i), "steward:"+mark)
		must(do(w, api.Retire, w.op, api.StandingRequest{Name: "lead-" + mark, Reason: "r"}))
		s.callers, s.ids = []engine.Call{s.join("0"), s.join("1"), s.join("2"), s.steward}, map[string][]int64{}
		must(do(w, api.CreateResource, s.callers[0], api.ResourceRequest{Name: "db", ReviewWindow: atOnce}))
		p.sides[i] = s
	}
	return p
}

func (w *world) onlyHuman(name string, scopes ...string) engine.Call {
	return engine.Call{Token: must(do(w, api.Spawn, w.op, api.SpawnRequest{Name: name, Kind: api.Human, Scopes: scopes})).Token}
}

func oneOf[T any](p *spacePlay, from ...T) T { return from[p.rand.IntN(len(from))] }

// These would end the play, or take no token.
var notPlayed = []string{"retire", "revoke-token", "revoke-invite", "suspend", "suspend-family", "close-space", "update-space", "change-grants", "join", "exchange", "sign-in"}

var makeNames = []string{"spawn", "create-invite", "create-board", "create-resource", "apply", "moderate"}

var playedOften = []string{
	"create-post", "create-post", "propose", "propose", "approve", "place-hold", "take-lease", "take-lease", "take-lease", "release-lease",
	"claim", "gate", "get-inbox", "get-resource", "get-proposal", "list-leases", "end-freeze", "close-proposal", "lift-hold",
	"create-task", "take-next-task", "take-task", "finish-task", "hand-over-task", "release-task", "change-task", "claim", "gate", "spawn",
}

func (p *spacePlay) step(where string) {
	turn := p.rand.IntN(2)
	s, other := p.sides[turn], p.sides[1-turn]
	if p.rand.IntN(60) == 0 {
		p.interlude(s)
	}
	op := oneOf(p, p.Operations()...)
	if p.rand.IntN(2) == 0 {
		op = p.Operation(oneOf(p, playedOften...))
	}
	d := op.Describe()
	if d.Bytes || slices.Contains(notPlayed, d.Name) {
		return
	}
	in := d.NewInput()
	f := filler{spacePlay: p, side: s, other: other, about: thingOf(d), probing: p.rand.IntN(6) == 0, makes: slices.Contains(makeNames, d.Name)}
	f.fill(reflect.ValueOf(in).Elem())
	call := oneOf(p, s.callers...)
	if f.probing && p.rand.IntN(4) == 0 {
		call.Space, f.guesses = other.mark, append(f.guesses, other.mark)
	}
	out, err := op.Invoke(ctx, p.Engine, call, in)
	if err != nil && api.CodeOf(err) == "" || api.CodeOf(err) == api.CodeUnavailable {
		p.t.Fatalf("%s: %s %+v: %v", where, d.Name, in, err)
	}
	if err == nil {
		p.succeeded[d.Name]++
	} else {
		out = err
	}
	reply := string(must(json.Marshal(out)))
	p.succeeded[policy.Stranger] += strings.Count(reply, policy.Stranger)
	if err == nil {
		s.learn(thingOf(d), reply)
	}
	// A refusal may repeat what its caller has typed, and so may the record of it. No other guess is stored.
	reply = deniedTarget.ReplaceAllString(reply, "")
	for _, guess := range f.guesses {
		if err != nil {
			reply = strings.ReplaceAll(reply, guess, "")
		}
	}
	if at := strings.Index(reply, other.mark); at >= 0 {
		p.t.Fatalf("%s: %s %s gave %s: %s", where, d.Name, must(json.Marshal(in)), s.mark, reply[max(0, at-400):min(len(reply), at+200)])
	}
}

// interlude has time pass, traffic flow, and an operator act in one space and on what both share.
func (p *spacePlay) interlude(s *side) {
	p.Traffic.Add(api.TrafficItem{At: p.clock.Now(), Client: s.mark + ".agent-0", Resource: "gpu", What: "GET /" + s.mark})
	if plans := s.ids["proposals"]; len(plans) > 0 {
		_, _ = do(p, api.PlaceHold, p.op, api.HoldRequest{Proposal: oneOf(p, plans...), Reason: s.mark, TTL: api.Duration(time.Minute)})
		_, _ = do(p, api.CloseProposal, p.op, api.CloseRequest{ID: oneOf(p, plans...), Reason: s.mark})
	}
	if p.rand.IntN(4) == 0 {
		hold := must(do(p, api.PlanMaintenance, p.op, api.MaintenanceRequest{Resource: oneOf(p, "gpu", "repo"), StartsIn: api.Duration(11 * time.Minute), Duration: api.Duration(time.Minute), Reason: "r"}))
		for _, s := range p.sides {
			s.ids["posts"] = append(s.ids["posts"], hold.ID)
		}
	}
	_, _ = do(p, api.EndFreeze, p.op, api.UnfreezeRequest{Space: s.mark})
	p.clock.Advance(oneOf(p, time.Second, 2*time.Minute))
	check(p.Tick(ctx))
}

// thingOf gives what an operation's id is of, as in proposals.
func thingOf(d engine.Description) string { return strings.Split(d.Path, "/")[2] }

var (
	firstID      = regexp.MustCompile(`^\{"id":(\d+)`)
	deniedTarget = regexp.MustCompile(`"action":"denied","target":"[^"]*"`)
)

func (s *side) learn(thing, reply string) {
	if m := firstID.FindStringSubmatch(reply); m != nil {
		id := must(strconv.ParseInt(m[1], 10, 64))
		s.ids[thing], s.ids[""] = append(s.ids[thing], id), append(s.ids[""], id)
	}
}

// filler makes up one request. One that is probing tries the other side's ids and names.
type filler struct {
	*spacePlay
	side, other    *side
	about          string
	probing, makes bool
	guesses        []string
}

func (f *filler) fill(in reflect.Value) {
	for field, value := range in.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous:
			f.fill(value)
		case options != "" && !f.wanted(name):
		case field.Tag.Get("enum") != "":
			value.SetString(oneOf(f.spacePlay, strings.Split(field.Tag.Get("enum"), ",")...))
		default:
			f.set(name, value)
		}
	}
}

// wanted leaves most optional fields out, since a request with all of them is refused.
func (f *filler) wanted(field string) bool {
	switch field {
	case "wait", "limit", "files", "pins", "hosts", "archived", "retain", "limits", "stewards", "owners":
		return false
	case "cursor", "q", "command":
		return true
	case "board", "resource", "proposal", "space", "paths", "path", "body", "all", "priority":
		return f.rand.IntN(2) == 0
	}
	return f.rand.IntN(5) == 0
}

func (f *filler) set(field string, value reflect.Value) {
	switch value.Interface().(type) {
	case api.Duration:
		value.SetInt(int64(time.Minute))
		return
	case time.Time:
		return
	}
	switch value.Kind() {
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		f.set(field, value.Elem())
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		f.set(field, value.Index(0))
	case reflect.Struct:
		f.fill(value)
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Int:
		value.SetInt(1)
	case reflect.Int64:
		value.SetInt(f.id(field))
	default:
		value.SetString(f.text(field))
	}
}

func (f *filler) id(field string) int64 {
	s := f.side
	if f.probing {
		s = f.other
	}
	known := s.ids[map[string]string{"id": f.about, "proposal": "proposals", "lease": "leases", "reply_to": "posts", "post": "posts", "after": "tasks"}[field]]
	if len(known) == 0 || f.rand.IntN(5) == 0 {
		known = append(slices.Clip(s.ids[""]), 1)
	}
	return known[max(0, len(known)-1-f.rand.IntN(4))]
}

func (f *filler) text(field string) string {
	if field == "name" {
		field = f.about
	}
	var names []string
	switch field {
	case "cursor":
		return "0"
	case "q":
		return oneOf(f.spacePlay, "says", f.other.mark)
	case "command":
		return "train"
	case "paths", "path":
		return oneOf(f.spacePlay, ".", f.side.mark)
	case "kind":
		return oneOf(f.spacePlay, "reset", "down", f.side.mark)
	case "scopes", "add_scopes":
		return oneOf(f.spacePlay, "read:*", "use:*", "dm:*")
	case "space", "spaces":
		return f.named("")
	case "board", "boards":
		names = []string{"general", "general", "governance", "generl"}
	case "resource", "resources":
		names = []string{"gpu", "gpu", "repo", "repo", "db", "dbb"}
	case "principals", "to", "assignee", "taker", "holder", "proposer", "author", "actor", "principal", "parent", "family", "families", "prefix":
		names = []string{"agent-0", "agent-1", "agent-2", "agent-9"}
	default:
		return f.side.mark + " says @agent-1 " + fmt.Sprint(f.rand.Int64())
	}
	return f.named(oneOf(f.spacePlay, names...))
}

// named gives a short name, or a guess at the other side's. Those are not offered as the names of new things, which would be its own words.
func (f *filler) named(short string) string {
	if !f.probing || f.makes {
		return cmp.Or(short, f.side.mark)
	}
	guess := strings.TrimSuffix(f.other.mark+"."+short, ".")
	f.guesses = append([]string{guess}, f.guesses...)
	return guess
}
