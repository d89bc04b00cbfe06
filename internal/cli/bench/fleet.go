package bench

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"example.org/commons/api"
	"example.org/commons/client"
)

// Of this many messages, one is of the kind.
const (
	directEvery   = 20
	fileEvery     = 100
	proposalEvery = 500  // or more often in a short run, so that each ending occurs
	smallEvery    = 2000 // goes to the small board
)

// resources is the same at every size, since status lists them.
const resources = 16

// fleet is a run of the whole scenario.
type fleet struct {
	*Server
	agents []agent
	owner  agent
	talk   *talk
	idle   chan string // resources with no proposal

	mu      sync.Mutex
	owed    map[string][]int64 // the posts that must reach each agent
	threads []int64            // that have a reply
}

// Fleet has agents talk, share files and govern resources, with a wave of resets
// half way. It fails unless every item that was addressed is delivered, the gate
// allows nothing forbidden, and the log verifies. Then it times reading what they wrote.
func Fleet(ctx context.Context, s *Server) (figures []Figure, err error) {
	f := &fleet{Server: s, talk: newTalk(s.Bodies), owed: map[string][]int64{}}
	timed := func(name string, phase func(context.Context) error) {
		if began := time.Now(); err == nil {
			err = phase(ctx)
			figures = append(figures, Figure{name, time.Since(began).Seconds(), "s"})
		}
	}
	measured := func(measure func(context.Context) ([]Figure, error)) {
		if err == nil {
			var more []Figure
			more, err = measure(ctx)
			figures = append(figures, more...)
		}
	}
	timed("joining", f.join)
	timed("working", f.work)
	timed("indexing the rest", f.awaitIndex)
	timed("reading every inbox", f.checkInboxes)
	measured(func(ctx context.Context) ([]Figure, error) {
		memory, err := s.memory(ctx, "memory afterwards")
		return []Figure{memory}, err
	})
	timed("verifying the log", f.verify)
	measured(f.timeReads)
	measured(f.timeSearches)
	measured(f.timeStart)
	return figures, err
}

func (f *fleet) join(ctx context.Context) error {
	owners, err := f.spawn(ctx, "owner", 1)
	if err != nil {
		return err
	}
	f.owner = owners[0]
	if _, err := client.Call(ctx, f.operator, api.CreateBoard, api.BoardRequest{Name: "small"}); err != nil {
		return err
	}
	f.agents, err = f.spawn(ctx, "agent", max(2, f.Agents), "use:*")
	if err != nil {
		return err
	}
	f.idle = make(chan string, resources)
	for i := range resources {
		r := api.ResourceRequest{Name: "db-" + strconv.Itoa(i), Owners: []string{f.owner.name}, ReviewWindow: new(api.Duration(0))}
		if _, err := client.Call(ctx, f.operator, api.CreateResource, r); err != nil {
			return err
		}
		f.idle <- r.Name
	}
	return nil
}

func (f *fleet) owe(name string, post int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.owed[name] = append(f.owed[name], post)
}

func (f *fleet) work(ctx context.Context) error {
	var next atomic.Int64
	every := min(proposalEvery, max(1, f.Messages/3))
	return forEach(ctx, f.Clients, f.Clients, func(ctx context.Context, _ int) error {
		c, err := dial(ctx, f.at.URL)
		for n := int(next.Add(1)); err == nil && n <= f.Messages; n = int(next.Add(1)) {
			i := seeded(-n).IntN(len(f.agents))
			by, other := f.agents[i], f.agents[(i+1+n%(len(f.agents)-1))%len(f.agents)]
			if err = f.message(ctx, c, n, by, other); err == nil && n%every == 0 {
				err = f.govern(ctx, n/every, by, other)
			}
			if err == nil && n == (f.Messages+1)/2 {
				err = f.resetWave(ctx)
			}
		}
		return err
	})
}

func (f *fleet) message(ctx context.Context, c *conn, n int, by, other agent) error {
	var attach string
	switch body := f.Bodies[n%len(f.Bodies)]; {
	case n%smallEvery == 2:
		_, err := client.Call(ctx, f.operator, api.CreatePost, api.PostRequest{Board: "small", Body: body})
		return err
	case n%directEvery == 1:
		p, err := client.Call(ctx, f.client(by.token), api.CreatePost, api.PostRequest{To: []string{other.name}, Body: body})
		f.owe(other.name, p.ID)
		return err
	case n%directEvery == 3:
		p, err := client.Call(ctx, f.client(by.token), api.CreatePost, api.PostRequest{Board: "general", Body: "@" + other.name + " " + body})
		f.owe(other.name, p.ID)
		return err
	case n%fileEvery == 4:
		file, err := client.Upload(ctx, f.client(by.token), api.UploadRequest{Name: "notes.txt"}, strings.NewReader(strconv.Itoa(n)+"\n"+body))
		if attach = fmt.Sprintf(`"files":[%d],`, file.ID); err != nil {
			return err
		}
	}
	id, repliedTo, err := f.talk.post(c, by, attach)
	if repliedTo != nil && repliedTo.author != by.name {
		f.owe(repliedTo.author, id)
		f.mu.Lock()
		defer f.mu.Unlock()
		f.threads = append(f.threads, repliedTo.id)
	}
	return err
}

// awaitIndex keeps the indexing that a burst has put off out of the next phase.
func (f *fleet) awaitIndex(ctx context.Context) error {
	_, err := f.searchLag(ctx, f.agents[0], f.agents[1], "lastword")
	return err
}

// checkInboxes has each agent read all of its inbox. It acknowledges all but the last 20 items.
func (f *fleet) checkInboxes(ctx context.Context) error {
	return forEach(ctx, len(f.agents), 32, func(ctx context.Context, i int) (err error) {
		a := f.agents[i]
		var got []int64
		for page := (api.Inbox{More: true}); page.More; {
			if page, err = client.Call(ctx, f.client(a.token), api.GetInbox, api.InboxRequest{Cursor: page.Cursor, Limit: 200}); err != nil {
				return err
			}
			for _, item := range page.Items {
				got = append(got, item.ID)
			}
		}
		for _, post := range f.owed[a.name] {
			if _, found := slices.BinarySearch(got, post); !found {
				return fmt.Errorf("post %d did not reach %s", post, a.name)
			}
		}
		if read := len(got) - 20; read > 0 {
			_, err = client.Call(ctx, f.client(a.token), api.AckInbox, api.AckRequest{Cursor: strconv.FormatInt(got[read-1], 10)})
		}
		return err
	})
}

func (f *fleet) verify(ctx context.Context) error {
	cmd := f.command(ctx, "log", "verify", "--data", f.path("data"))
	var said strings.Builder
	cmd.Stdout, cmd.Stderr = io.Discard, &said
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the log does not verify: %w: %s", err, &said)
	}
	return nil
}
