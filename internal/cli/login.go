package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/connection"
	"example.org/commons/internal/agent/credentials"
)

// signIn is what login and logout report.
type signIn struct {
	URL  string `json:"url,omitempty"`
	Name string `json:"name,omitempty"`
	File string `json:"file"`
}

func loginCommand() *cobra.Command {
	cmd := command("login [URL]", "Check a token and save it as your sign-in",
		"commons login --token-file DIR/operator.token", "commons login https://commons.example.org")
	tokenFile := cmd.Flags().String("token-file", "", "read the token from this `FILE`, not from standard input")
	code := cmd.Flags().String("code", "", "use a one-time sign-in `CODE`, from commons principal console or the server's /auth/login?cli=1")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := personal(cmd); err != nil {
			return err
		}
		address, err := credentials.CleanURL(cmp.Or(strings.Join(args, ""), os.Getenv(credentials.EnvURL), credentials.DefaultURL))
		if err != nil {
			return UsageError("%v", err)
		}
		var token string
		if *code != "" {
			var me api.Spawned
			me, err = client.Call(cmd.Context(), newClient(cmd, address, ""), api.SignIn, api.SignInRequest{Code: *code})
			token = me.Token
		} else {
			token, err = readToken(cmd, *tokenFile)
		}
		if err != nil {
			return err
		}
		// A wrong file's contents must not go to any server.
		if token = strings.TrimSpace(token); !strings.HasPrefix(token, api.TokenPrefix) || len(strings.Fields(token)) != 1 {
			return api.Errorf(api.CodeInvalid, "that is not a token, which is one word that starts with %s", api.TokenPrefix).
				WithHint("The first operator's is in operator.token, in the data folder. For a sign-in code, use --code.")
		}
		me, err := client.Call(cmd.Context(), newClient(cmd, address, token), api.Whoami, api.None{})
		if err != nil {
			return err
		}
		path, err := credentials.LoginFile()
		if err != nil {
			return err
		}
		if err := credentials.Save(path, credentials.Credential{URL: address, Name: me.Name, Token: token}); err != nil {
			return err
		}
		return display(cmd, signIn{address, me.Name, path}, func(s *screen, in signIn) {
			s.linef("Signed in to %s as %s.", in.URL, in.Name)
			if first, err := connection.Acting(cmd.Context()); err == nil && first.Token != token {
				s.notef("Here %s comes first. Add --me to a command to act as %s.", first.Source, in.Name)
			}
		})
	}
	return cmd
}

// personal keeps an agent from replacing or deleting its person's sign-in.
func personal(cmd *cobra.Command) error {
	run, under := connection.Under()
	if !under || switchedOn(cmd, "me") {
		return nil
	}
	return api.Errorf(api.CodeForbidden, "this command runs under %s, and the saved sign-in is the person's", run.Program).
		WithHint("An agent sets %s instead. A person who typed this can add --me.", credentials.EnvToken)
}

func readToken(cmd *cobra.Command, path string) (string, error) {
	if path != "" {
		return readText(cmd, path)
	}
	return readHidden(cmd, "Token: ")
}

func logoutCommand() *cobra.Command {
	cmd := command("logout", "Forget your sign-in; its token stays valid", "commons principal logout")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := personal(cmd); err != nil {
			return err
		}
		path, err := credentials.LoginFile()
		if err != nil {
			return err
		}
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return Print(cmd, signIn{File: path}, "Signed out.")
	}
	return cmd
}
