package cli

import (
	"maps"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/connection"
	"example.org/commons/internal/agent/gatewayenv"
	"example.org/commons/internal/text/termtext"
)

// lentFor is the life of the token that a person's shell gets.
const lentFor = 12 * time.Hour

func envCommand() *cobra.Command {
	cmd := command("env", "Print the variables that send a shell's programs through the gateway", "commons env > gateway.sh")
	cmd.Long = cmd.Short + `.

Put them in force with: eval "$(commons env)"

They hold a token. An agent gets its own. A person gets a new one for 12 hours,
narrowed to using resources, since every program in the shell can read it.`
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if run, under := connection.Under(); under && switchedOn(cmd, "me") {
			return api.Errorf(api.CodeForbidden, "this command runs under %s, which would get a token of the person's", run.Program).
				WithHint("Leave out --me, or run it in a terminal of your own.")
		}
		who, err := identify(cmd)
		if err != nil {
			return err
		}
		c := newClient(cmd, who.URL, who.Token)
		status, err := client.Call(cmd.Context(), c, api.GetStatus, api.None{})
		if err != nil {
			return err
		}
		if status.Gateway.HTTP == "" && status.Gateway.Postgres == "" {
			return api.Errorf(api.CodeNotFound, "the server at %s has no gateway", who.URL).
				WithHint("An operator turns it on with: commons serve --gateway-http HOST:PORT --gateway-postgres HOST:PORT")
		}
		if status.Identity.Kind == api.Human {
			lent, err := gatewayenv.Lend(cmd.Context(), c, status.Identity, lentFor)
			if err != nil {
				return err
			}
			who.Token = lent.Token
			notef(cmd, "These hold token %d, which uses resources as %s until %s. An agent should run commons env itself.", lent.ID, lent.Principal, when(lent.ExpiresAt))
		}
		variables, err := gatewayenv.For(cmd.Context(), c, status.Gateway, gatewayenv.Caller{Name: status.Identity.Name, Token: who.Token})
		if err != nil {
			return err
		}
		return display(cmd, variables, showVariables)
	}
	return cmd
}

func showVariables(s *screen, v gatewayenv.Variables) {
	for _, name := range v.Overriding() {
		if _, set := os.LookupEnv(name); set {
			s.linef("unset %s", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(v)) {
		s.linef("export %s=%s", name, termtext.Command([]string{v[name]}))
	}
}
