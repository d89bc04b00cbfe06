package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
)

func routeCommand() *cobra.Command {
	return noun("route", "List, show, set and delete the gateway's ways to resources", routeList(), routeShow(), routeSet(), routeDelete())
}

func routeList() *cobra.Command {
	cmd := command("list", "List the hosts and databases that you may use", "commons resource route list")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		status, err := client.Call(cmd.Context(), c, api.GetStatus, api.None{})
		if err != nil {
			return err
		}
		return display(cmd, status.Gateway, func(s *screen, g api.Gateway) {
			reachTable(s, g.Routes)
			if g.HTTP == "" && g.Postgres == "" {
				s.notef("This server's gateway is off.")
			}
		})
	})
}

func reachTable(s *screen, routes []api.Reach) {
	table(s, "routes", "RESOURCE DATABASE HOSTS", routes, func(r api.Reach) []string {
		return []string{r.Resource, onlyIf(r.Postgres, r.Resource), commas(r.Hosts)}
	})
}

func routeShow() *cobra.Command {
	var in api.ByName
	cmd := command("show RESOURCE", "Show a resource's route, without its secrets", "commons resource route show mirror")
	return calls(cmd, api.GetRoute, &in, showRoute, nameArg(&in.Name))
}

func routeSet() *cobra.Command {
	var in api.RouteRequest
	cmd := command("set RESOURCE", "Set a resource's whole route, and test it",
		"commons resource route set staging-db --postgres-env DATABASE_URL",
		`commons resource route set mirror --hosts npm.corp.example --private --headers-file mirror.headers --denied-requests "* /-/admin/*"`)
	cmd.Long = cmd.Short + `.

What is left out is dropped, secrets too unless you keep them. A change cuts the
route's open connections. A secret comes from a prompt, a file or a variable.

If the test finds a problem, the route is set all the same and the exit status is 1.`
	cmd.Flags().SortFlags = false
	namesFlag(cmd, &in.Hosts, "hosts", "each a name, *.name or an address, with a port unless it is 443 or 80")
	cmd.Flags().BoolVar(&in.Private, "private", false, "the hosts may be at private or loopback addresses")
	cmd.Flags().BoolVar(&in.Inspect, "inspect", false, "end TLS at the gateway, so that it sees each request; headers and patterns imply it")
	patternsFlag(cmd, &in.ReadRequests, "read-requests", "counts as a read, besides GET, HEAD and OPTIONS")
	patternsFlag(cmd, &in.DeniedRequests, "denied-requests", "never passes")
	cmd.Flags().BoolVar(&in.KeepSecrets, "keep-secrets", false, "keep each secret that is not given, unless it would reach a new host")
	authorities := cmd.Flags().String("ca-file", "", "also trust the PEM certificates in this `FILE` upstream")
	readAuthorities := func(cmd *cobra.Command, _ []string) (err error) {
		if *authorities != "" {
			in.CA, err = readText(cmd, *authorities)
		}
		return err
	}
	// The flags' own errors would repeat a secret that was given as a value.
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if strings.Contains(err.Error(), "ParseBool") {
			return errors.New("a switch was given a value; a secret comes from a prompt, a file or a variable")
		}
		return err
	})
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		route, err := client.Call(cmd.Context(), c, api.SetRoute, in)
		if err != nil {
			return err
		}
		if err := display(cmd, route, showRoute); err != nil {
			return err
		}
		return testedAs(route.Problems)
	}, nameArg(&in.Name), readAuthorities,
		secretFlags(cmd, "headers", "the headers to set, as Name: value", func(text string) { in.Headers = []string{text} }),
		secretFlags(cmd, "postgres", "the database's URL", func(text string) { in.Postgres = text }),
		secretFlags(cmd, "postgres-reads", "the URL of a role that only reads", func(text string) { in.PostgresReads = text }))
}

// testedAs ends a command that has set routes, and shown their problems.
func testedAs(problems []string) error {
	if len(problems) == 0 {
		return nil
	}
	return Failed(errors.New("the test found a problem, and what you set is in force all the same"))
}

// patternsFlag is repeated for more, since a pattern has a space and may have commas.
func patternsFlag(cmd *cobra.Command, into *[]string, name, meaning string) {
	cmd.Flags().StringArrayVar(into, name, nil, "a `PATTERN`, as in \"PUT /pkg/*\", that "+meaning+"; repeat for more")
}

func routeDelete() *cobra.Command {
	var in api.ByName
	cmd := command("delete RESOURCE", "Delete a resource's route, which cuts its connections", "commons resource route delete mirror")
	cmd.Aliases = []string{"remove"}
	return calls(cmd, api.DeleteRoute, &in, func(s *screen, r api.ResourceRoute) { s.linef("%s has no route any more.", r.Name) }, nameArg(&in.Name))
}

func showRoute(s *screen, r api.ResourceRoute) {
	s.fields(
		"Route of", r.Name,
		"Hosts", commas(r.Hosts)+onlyIf(r.Private && len(r.Hosts) > 0, " (may be private)"),
		"TLS", onlyIf(len(r.Hosts) > 0, onlyIf(r.Inspect, "inspected")+onlyIf(!r.Inspect, "not inspected, so each tunnel counts as a write")),
		"Headers", commas(r.HeaderNames),
		"Read requests", commas(r.ReadRequests),
		"Denied requests", commas(r.DeniedRequests),
		"Also trusts", onlyIf(r.CA != "", "certificates of its own"),
		"Database", onlyIf(r.HasPostgres, "set"),
		"Reading role", onlyIf(r.HasPostgresReads, "set"))
	if r.ReadingRoleSQL != "" {
		s.heading("To let agents read with no lease, choose a password and run this as the tables' owner:")
		for line := range strings.Lines(r.ReadingRoleSQL) {
			s.linef("  %s", strings.TrimSpace(line))
		}
		s.linef("Then set the route again with --postgres-reads added, and run: commons resource update %s --reads open", r.Name)
	}
	showProblems(s, r.Problems)
}

func showProblems(s *screen, problems []string) {
	part(s, "Problems", problems, func(s *screen, problems []string) {
		for _, problem := range problems {
			s.indent(problem)
		}
	})
}
