package runner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/await"
)

// acquire adopts a lease that the caller holds for this job, or else takes one.
func acquire(ctx context.Context, c *client.Client, job Job) (*tenure, error) {
	deadline := time.Now().Add(job.Lease.Wait.Std())
	if err := checkApproved(ctx, c, job.Lease.Proposal, job.Command); err != nil {
		return nil, err
	}
	me, err := client.Call(ctx, c, api.Whoami, api.None{})
	if err != nil {
		return nil, err
	}
	mine, err := client.Call(ctx, c, api.ListLeases, api.ListLeasesRequest{Holder: me.Name, Resource: job.Lease.Resource, Page: api.Page{Limit: 1000}})
	if err != nil {
		return nil, err
	}
	for _, lease := range mine.Leases {
		if !lease.Live || !serves(ctx, c, lease, job.Lease) {
			continue
		}
		t := &tenure{client: c, lease: lease, ttl: job.Lease.TTL, stop: job.Stop, adopted: true, unlock: func() {}}
		t.nested = os.Getenv(EnvLease) == strconv.FormatInt(lease.ID, 10)
		if t.nested || t.lock() {
			return t, nil
		}
		if job.Lease.Proposal != 0 {
			return nil, inUse(lease)
		}
	}
	lease, err := await.Lease(ctx, c, job.Lease, deadline, job.Waiting)
	if err != nil {
		return nil, err
	}
	t := &tenure{client: c, lease: lease, ttl: job.Lease.TTL, stop: job.Stop, unlock: func() {}}
	if !t.lock() {
		return nil, inUse(lease)
	}
	return t, nil
}

// serves reports whether lease gives all that want asks for. What it covers is the gate's to say.
func serves(ctx context.Context, c *client.Client, lease api.Lease, want api.LeaseRequest) bool {
	if want.Proposal != 0 {
		return lease.Proposal == want.Proposal
	}
	denied := func(path string) bool {
		_, err := client.Call(ctx, c, api.Gate, api.GateRequest{Resource: want.Resource, Lease: lease.ID, Path: path})
		return err != nil
	}
	if len(want.Paths) == 0 {
		want.Paths = []string{""}
	}
	return (want.Shared || !lease.Shared) && !slices.ContainsFunc(want.Paths, denied)
}

// lock marks the lease as in use on this machine. Without the mark, a second
// run would adopt it, do the work twice, and release it under the first. Where
// no file can be written, the run goes on unmarked.
func (t *tenure) lock() bool {
	name := sha256.Sum256(fmt.Append(nil, t.client.URL(), " ", t.lease.ID, " ", t.lease.CreatedAt.UnixNano()))
	file := flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("commons-lease-%x.lock", name[:12])))
	locked, err := file.TryLock()
	if locked {
		t.unlock = func() {
			_ = file.Unlock()
			_ = os.Remove(file.Path())
		}
	}
	return locked || err != nil
}

func inUse(lease api.Lease) error {
	return api.Errorf(api.CodeLeased, "another commons run on this machine is using lease %d", lease.ID).WithHint("Let it finish.")
}
