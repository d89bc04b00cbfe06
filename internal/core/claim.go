package core

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/storage/store"
)

// GetRules lists what hooks must ask the gate about.
func (c *Core) GetRules(ctx context.Context, call Call, _ api.None) (api.Rules, error) {
	return read(ctx, c, call, api.GetRules.Name, func(v *view) (api.Rules, error) {
		resources, err := v.tx.Resources()
		out := api.Rules{Rules: []api.Rule{}}
		for _, r := range resources {
			if r.Matches() && !r.Archived && r.Visible(v.actor) {
				out.Rules = append(out.Rules, api.Rule{Resource: r.Name, Mode: r.Mode, Match: r.Match})
			}
		}
		return out, err
	})
}

var errNeedsLease = errors.New("a claim needs a new lease")

// claimFiles finds a lease for each file, and calls take for each that is new.
func (v *view) claimFiles(in api.ClaimRequest, take func(policy.Lease) (policy.Lease, error)) (out api.Claims, err error) {
	r, err := v.resource("resource", in.Resource)
	files, filesErr := policy.ParseFiles("paths", in.Paths)
	if err := cmp.Or(err, filesErr); err != nil {
		return out, err
	}
	if len(files) == 0 {
		return out, api.Invalid("paths", "must name a file")
	}
	site, err := v.site(r.Name)
	freeze, freezeErr := v.tx.Freeze()
	if err := cmp.Or(err, freezeErr); err != nil {
		return out, err
	}
	var used []policy.Lease
	for _, file := range files {
		l, fresh, err := policy.ClaimFile(v.actor, freeze, site, file)
		if fresh {
			l, err = take(l)
			site.Leases = append(slices.Clip(site.Leases), l)
		}
		if err != nil {
			return out, err
		}
		if l.ID != 0 && !slices.ContainsFunc(used, func(u policy.Lease) bool { return u.ID == l.ID }) {
			used = append(used, l)
		}
	}
	out.Leases, err = each(used, v.showLease)
	return out, err
}

// Claim asks to edit files. Only a file's first edit costs a write, and a
// repeat finds the leases that it made, so it needs no receipt.
func (c *Core) Claim(ctx context.Context, call Call, in api.ClaimRequest) (api.Claims, error) {
	needsLease := false
	out, err := read(ctx, c, call, api.Claim.Name, func(v *view) (api.Claims, error) {
		out, err := v.claimFiles(in, func(l policy.Lease) (policy.Lease, error) { return l, errNeedsLease })
		if needsLease = errors.Is(err, errNeedsLease); needsLease {
			err = nil
		}
		return out, err
	})
	if !needsLease {
		return out, err
	}
	return write(ctx, c, Call{Token: call.Token}, api.Claim, in, ordinary, func(w *writer) (out api.Claims, err error) {
		_, err = w.once(func() (_ int64, err error) {
			out, err = w.claimFiles(in, w.addLease)
			return 0, err
		})
		return out, err
	})
}

// ReleaseClaims gives up the caller's claims.
func (c *Core) ReleaseClaims(ctx context.Context, call Call, in api.ReleaseClaimsRequest) (api.Claims, error) {
	return write(ctx, c, call, api.ReleaseClaims, in, urgent|whileFrozen, func(w *writer) (out api.Claims, err error) {
		resource, resourceErr := w.resourceFilter(in.Resource)
		paths, pathsErr := policy.ParseFiles("paths", in.Paths)
		leases, err := w.tx.Leases(store.LeaseFilter{Resource: resource, Holder: w.actor.Name()}, everything)
		if err := cmp.Or(resourceErr, pathsErr, err); err != nil {
			return out, err
		}
		var ended []int64
		_, err = w.once(func() (last int64, err error) {
			for _, l := range leases {
				if err == nil && l.Claimed && l.Live(w.now) && paths.Cover(l.Paths) {
					last, err = w.release(l, api.ReleaseRequest{})
					ended = append(ended, l.ID)
				}
			}
			return last, err
		})
		if err == nil {
			out.Leases, err = each(ended, w.showLeaseByID)
		}
		return out, err
	})
}

// CheckPaths lists the files that are under another principal's lease.
func (c *Core) CheckPaths(ctx context.Context, call Call, in api.CheckPathsRequest) (api.PathConflicts, error) {
	return read(ctx, c, call, api.CheckPaths.Name, func(v *view) (api.PathConflicts, error) {
		out := api.PathConflicts{Conflicts: []api.PathConflict{}}
		r, err := v.resource("resource", in.Resource)
		files, filesErr := policy.ParseFiles("paths", in.Paths)
		if err := cmp.Or(err, filesErr); err != nil {
			return out, err
		}
		site, err := v.tx.ResourceState(r.Name, v.now)
		for _, file := range files {
			if l, ok := site.LeasedByOthers(v.actor, file); ok {
				shown, showErr := v.showLease(l)
				out.Conflicts, err = append(out.Conflicts, api.PathConflict{Path: file, Lease: shown}), cmp.Or(err, showErr)
			}
		}
		return out, err
	})
}

// keepClaims extends the claims of principals that are still making calls.
func (c *Core) keepClaims(ctx context.Context) error {
	return sweep(ctx, c, func(v *view) (due []policy.Lease, err error) {
		leases, err := v.tx.Leases(store.LeaseFilter{Claimed: true}, everything)
		for _, l := range leases {
			seen, seenErr := v.lastSeen(l.Holder)
			if kept, worth := l.KeptAlive(seen, v.now); worth && len(due) < dueAtOnce {
				due = append(due, kept)
			}
			err = cmp.Or(err, seenErr)
		}
		return due, err
	}, func(w *writer, l policy.Lease) error {
		_, err := w.log(entry{action: "lease.renew", target: target("lease", l.ID), details: details{Principal: l.Holder, ExpiresAt: l.ExpiresAt}})
		return cmp.Or(err, w.tx.PutLease(l))
	})
}
