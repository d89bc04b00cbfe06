package cli

import (
	"context"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/monitor"
	"example.org/commons/internal/text/intake"
)

// watching makes cmd run watch as a monitor, until it ends or is told to stop.
func watching(cmd *cobra.Command, watch func(context.Context, *cobra.Command, monitor.Monitor) error, fill ...filler) *cobra.Command {
	heartbeat := api.Duration(time.Minute)
	resource := cmd.Flags().String("resource", "", "the `NAME` of the resource to report on")
	aDuration.flag(cmd, &heartbeat, "heartbeat", "operators are alerted if it is silent this long; 0 is never (default 1m)")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		ctx, stop := untilSignal(cmd)
		defer stop()
		m := monitor.Monitor{Client: c, Resource: *resource, Heartbeat: heartbeat.Std(), Tell: func(format string, args ...any) { notef(cmd, format, args...) }}
		return m.Run(ctx, func(ctx context.Context) error { return watch(ctx, cmd, m) })
	}, append(fill, needs("resource"))...)
}

func monitorCommand() *cobra.Command {
	stream := func(cmd *cobra.Command, format intake.Format) *cobra.Command {
		return watching(cmd, func(ctx context.Context, cmd *cobra.Command, m monitor.Monitor) error {
			return m.Stream(ctx, cmd.InOrStdin(), format)
		})
	}
	docker := stream(command("docker", "Report containers that die, from standard input",
		"docker events --format json | commons monitor docker --resource sandboxes"), intake.Docker)
	kubernetes := stream(command("kubernetes", "Report pods that are killed or evicted, from standard input",
		"while kubectl get events -A --watch-only -o json; do sleep 1; done | commons monitor kubernetes --resource sandboxes"), intake.Kubernetes)

	var target *url.URL
	every, failures := api.Duration(15*time.Second), 3
	probe := command("http URL", "Report when a service stops answering, and when it is back", "commons monitor http https://staging.example.org/healthz --resource staging")
	aDuration.flag(probe, &every, "every", "the time between probes (default 15s)")
	aNumber.flag(probe, &failures, "failures", "how many in a row mean that it is down (default 3)")
	watching(probe, func(ctx context.Context, _ *cobra.Command, m monitor.Monitor) error {
		return m.Probe(ctx, target, every.Std(), failures)
	},
		func(_ *cobra.Command, args []string) (err error) {
			if target, err = url.Parse(args[0]); err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" || every == 0 {
				return UsageError("give a URL that starts with http:// or https://, and --every above zero")
			}
			return nil
		})

	cmd := group("monitor", "Watch for trouble; see signals and alerts; send webhooks",
		noun("signal", "List and report events on resources", signalList(), signalCreate()),
		noun("alert", "See the alerts that are open or past", alertList(), alertShow()),
		findingCommand(),
		webhookCommand(), heartbeatCommand())
	section(cmd, "Watch something, and report on it", docker, kubernetes, probe, accessLogCommand(), monitorPosts())
	return cmd
}

func accessLogCommand() *cobra.Command {
	cmd := command("access-log FILE", "Follow a server's access log, and record it as a resource's traffic",
		"commons monitor access-log /var/log/nginx/access.log --resource mirror")
	state := cmd.Flags().String("state", "", "the `FILE` that keeps its place in the log (default: one in your config folder)")
	return watching(cmd, func(ctx context.Context, cmd *cobra.Command, m monitor.Monitor) error {
		return m.AccessLog(ctx, cmd.Flags().Arg(0), *state)
	})
}

func signalCreate() *cobra.Command {
	var in api.SignalBatch
	cmd := command("create RESOURCE KIND SUBJECT...", "Report events on a resource", "commons monitor signal create sandboxes reset pod-17 pod-18")
	return calls(cmd, api.RecordSignals, &in, func(s *screen, r api.Recorded) {
		s.linef("Recorded %d, and dropped %d as repeats.%s", r.Recorded, r.Repeats, onlyIf(r.Alert != 0, " Alert "+id(r.Alert)+" is open."))
	}, func(_ *cobra.Command, args []string) error {
		for _, subject := range args[2:] {
			in.Signals = append(in.Signals, api.SignalRequest{Resource: args[0], Kind: args[1], Subject: subject})
		}
		return nil
	})
}

func signalList() *cobra.Command {
	var in api.ListSignalsRequest
	cmd := command("list [RESOURCE]", "List signals, newest first", "commons monitor signal list sandboxes", "commons monitor signal list --kind reset --subject worker-7")
	cmd.Flags().StringVar(&in.Kind, "kind", "", "only those of this `KIND`, such as reset")
	cmd.Flags().StringVar(&in.Subject, "subject", "", "only those whose subject has this `TEXT` in it")
	cmd.Flags().StringVar(&in.By, "by", "", "only those that the principal of this `NAME` reported")
	list := paged(cmd, api.ListSignals, &in, &in.Page, func(l *api.SignalList) (*[]api.Signal, *api.Next) { return &l.Signals, &l.Next })
	return list.shownBy(cmd, func(s *screen, l api.SignalList) { signalTable(s, l.Signals) }, nameArg(&in.Resource))
}

func signalTable(s *screen, signals []api.Signal) {
	table(s, "signals", "AT RESOURCE KIND BY SUBJECT", signals, func(g api.Signal) []string {
		return []string{when(g.CreatedAt), g.Resource, g.Kind, g.By, g.Subject}
	})
}

func heartbeatCommand() *cobra.Command {
	var in api.Heartbeat
	cmd := command("heartbeat EVERY", "Promise to make some call this often; a miss counts as a reset", "commons monitor heartbeat 2m --resource sandboxes", "commons monitor heartbeat 0")
	cmd.Flags().StringVar(&in.Resource, "resource", "", "the `NAME` of the resource that you run on")
	return calls(cmd, api.PromiseHeartbeat, &in, func(s *screen, h api.Heartbeat) {
		s.linef("%s", onlyIf(h.Every == 0, "You have promised no heartbeat.")+onlyIf(h.Every != 0, "Make some call every "+h.Every.String()+"."))
	}, func(_ *cobra.Command, args []string) (err error) {
		if in.Every, err = api.ParseDuration(args[0]); err != nil {
			return UsageError("EVERY %v", err)
		}
		return nil
	})
}

func holdSchedule() *cobra.Command {
	var in api.MaintenanceRequest
	cmd := command("schedule RESOURCE", "Announce maintenance, in which the gate denies; lift cancels it", `commons hold schedule staging-db --in 2h --duration 30m -m "Upgrade"`)
	aDuration.flag(cmd, &in.StartsIn, "in", "how long from now it starts")
	syntax[time.Time]{"TIME", func(s string) (time.Time, error) { return time.Parse(time.RFC3339, s) }}.flag(cmd, &in.StartsAt, "at", "when it starts, as 2030-01-31T22:00:00Z")
	aDuration.flag(cmd, &in.Duration, "duration", "how long it lasts")
	return calls(cmd, api.PlanMaintenance, &in, func(s *screen, h api.Hold) {
		s.linef("Hold %d stops all work on %s from %s until %s.", h.ID, h.Resource, when(h.StartsAt), when(h.ExpiresAt))
	}, nameArg(&in.Resource), needs("duration"), needsReason(cmd, &in.Reason))
}
