package cli

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/await"
	"example.org/commons/internal/text/termtext"
)

func leaseCommand() *cobra.Command {
	return noun("lease", "List, take, renew and release leases", leaseList(), leaseTake(), leaseRenew(), leaseRelease(), leaseShow(), leaseWatch())
}

func leaseList() *cobra.Command {
	var in api.ListLeasesRequest
	cmd := command("list", "List live leases", "commons lease list --resource gpu-0")
	cmd.Flags().StringVar(&in.Resource, "resource", "", "only those on the resource of this `NAME`")
	cmd.Flags().StringVar(&in.Holder, "holder", "", "only those of the principal of this `NAME`")
	cmd.Flags().BoolVar(&in.All, "all", false, "include those that have ended")
	list := paged(cmd, api.ListLeases, &in, &in.Page, func(l *api.LeaseList) (*[]api.Lease, *api.Next) { return &l.Leases, &l.Next })
	return list.shownBy(cmd, func(s *screen, l api.LeaseList) { leaseTable(s, l.Leases) })
}

// leaseFlags are shared by lease take and run.
func leaseFlags(cmd *cobra.Command, in *api.LeaseRequest) filler {
	cmd.Flags().StringArrayVar(&in.Paths, "path", nil, "lease only this file or folder; repeat for more")
	cmd.Flags().BoolVar(&in.Shared, "shared", false, "let others hold shared leases at the same time")
	aDuration.flag(cmd, &in.TTL, "ttl", "how long the lease lasts without a renewal (default 5m)")
	aDuration.flag(cmd, &in.Wait, "wait", "wait this long for the proposal to clear and the lease to come free")
	return proposalOrResource(cmd, &in.Proposal, &in.Resource)
}

func leaseTake() *cobra.Command {
	var in api.LeaseRequest
	cmd := command("take", "Take a lease, or queue for one", "commons lease take --proposal 412", "commons lease take --resource repo --path store/ --wait 10m")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		lease, err := await.Lease(cmd.Context(), c, in, time.Now().Add(in.Wait.Std()), waiting(cmd))
		if err != nil {
			return err
		}
		return display(cmd, lease, showLease)
	}, leaseFlags(cmd, &in))
}

func leaseRenew() *cobra.Command {
	var in api.RenewRequest
	cmd := command("renew ID", "Extend a lease", "commons lease renew 418 --ttl 10m")
	aDuration.flag(cmd, &in.TTL, "ttl", "from now (default the lease's first ttl)")
	return calls(cmd, api.RenewLease, &in, showLease, idArg(&in.ID))
}

func leaseRelease() *cobra.Command {
	var in api.ReleaseRequest
	cmd := command("release ID", "End a lease and record the outcome", "commons lease release 418 --outcome done")
	oneOf(api.OutcomeDone, api.OutcomeFailed, api.OutcomeInterrupted, api.OutcomeNotRun).flag(cmd, &in.Outcome, "outcome", "how the work ended (default done, unless the lease has lapsed)")
	aNumber.optional(cmd, &in.ExitCode, "exit-code", "the command's exit status, for the record")
	reasonFlag(cmd, &in.Reason)
	return calls(cmd, api.ReleaseLease, &in, showLease, idArg(&in.ID))
}

func leaseShow() *cobra.Command {
	var in api.ByID
	return calls(command("show ID", "Show a lease", "commons lease show 418"), api.GetLease, &in, showLease, idArg(&in.ID))
}

func leaseWatch() *cobra.Command {
	var lease int64
	cmd := command("watch ID", "Block until the gate turns against a lease, and say why", "commons lease watch 418; ./stop-work.sh")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error { return await.Denial(cmd.Context(), c, lease) }, idArg(&lease))
}

func gateCommand() *cobra.Command {
	var in api.GateRequest
	cmd := command("gate RESOURCE", "Ask whether you may act on a resource now", "commons resource gate staging-db && ./migrate.sh", "commons resource gate repo --path store/db.go")
	anID.flag(cmd, &in.Lease, "lease", "allow only under this lease")
	cmd.Flags().StringVar(&in.Path, "path", "", "the file or folder (default the whole resource)")
	cmd.Flags().BoolVar(&in.Read, "read", false, "the act only reads")
	return calls(cmd, api.Gate, &in, func(s *screen, p api.Pass) {
		s.linef("%s may act on %s%s.", p.Principal, p.Resource, onlyIf(p.Lease != 0, fmt.Sprintf(" under lease %d", p.Lease)))
	}, nameArg(&in.Resource))
}

func showLease(s *screen, l api.Lease) { leaseTable(s, []api.Lease{l}) }

func leaseTable(s *screen, leases []api.Lease) {
	table(s, "leases", "LEASE HOLDER RESOURCES PROPOSAL STATE UNTIL PATHS", leases, func(l api.Lease) []string {
		state := cmp.Or(string(l.Stopped), onlyIf(l.Live && l.Shared, "shared"), onlyIf(l.Live, "exclusive"), string(l.Outcome), "ended")
		return []string{id(l.ID), l.Holder, commas(l.Resources), id(l.Proposal), state, cmp.Or(when(l.EndedAt), when(l.ExpiresAt)), termtext.Command(l.Paths)}
	})
}
