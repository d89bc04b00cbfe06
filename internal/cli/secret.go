package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// secretFlags adds the three ways to give a secret. None takes it as a value, which other users and the shell's history would see.
// No error repeats a flag's value, in case it is the secret after all.
func secretFlags(cmd *cobra.Command, name, what string, take func(string)) filler {
	prompt := cmd.Flags().Bool(name, false, "ask for "+what+", or read standard input")
	path := cmd.Flags().String(name+"-file", "", "read that from this `FILE`")
	variable := cmd.Flags().String(name+"-env", "", "read that from the variable of this `NAME`")
	cmd.MarkFlagsMutuallyExclusive(name, name+"-file", name+"-env")
	return func(cmd *cobra.Command, _ []string) (err error) {
		var text, source string
		switch {
		case *prompt:
			source = "the input for --" + name
			text, err = readHidden(cmd, "Type "+what+": ")
		case cmd.Flags().Changed(name + "-file"):
			source = "the file that --" + name + "-file names"
			text, err = readText(cmd, *path)
		case cmd.Flags().Changed(name + "-env"):
			source = "the variable that --" + name + "-env names"
			text = os.Getenv(*variable)
		default:
			return nil
		}
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			return fmt.Errorf("cannot read %s: %w", source, pathErr.Err)
		}
		if err == nil && strings.TrimSpace(text) == "" {
			return UsageError("%s is empty or missing", source)
		}
		take(text)
		return err
	}
}

// readHidden reads a line that a terminal does not show, or else all of standard input.
func readHidden(cmd *cobra.Command, prompt string) (string, error) {
	fd := descriptor(cmd.InOrStdin())
	state, err := term.GetState(fd)
	if err != nil {
		return readText(cmd, "-")
	}
	defer func() { _ = term.Restore(fd, state) }() // Ctrl-C would leave echo off
	cmd.PrintErr(prompt)
	defer cmd.PrintErrln()
	ctx, stop := untilSignal(cmd)
	defer stop()
	var line []byte
	typed := make(chan error, 1)
	go func() {
		var err error
		line, err = term.ReadPassword(fd)
		typed <- err
	}()
	select {
	case err := <-typed:
		return string(line), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
