package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.org/commons/api"
)

// value is a flag that parses itself into a field of a request.
type value struct {
	kind string
	set  func(string) error
}

func (v value) Set(s string) error { return v.set(s) }
func (v value) Type() string       { return v.kind }
func (v value) String() string     { return "" }

// syntax is how one type of flag is read.
type syntax[T any] struct {
	kind  string
	parse func(string) (T, error)
}

var (
	aDuration = syntax[api.Duration]{"DURATION", api.ParseDuration}
	anID      = syntax[int64]{"ID", parseID}
	aNumber   = syntax[int]{"N", strconv.Atoi}
	aText     = syntax[string]{"TEXT", func(s string) (string, error) { return s, nil }}
	aSwitch   = syntax[bool]{"bool", strconv.ParseBool}
)

func oneOf[T ~string](choices ...T) syntax[T] {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return syntax[T]{strings.Join(names, "|"), func(s string) (T, error) {
		choice := T(strings.ToLower(strings.TrimSpace(s)))
		if !slices.Contains(choices, choice) {
			return "", errors.New("must be one of " + strings.Join(names, ", "))
		}
		return choice, nil
	}}
}

func (s syntax[T]) flag(cmd *cobra.Command, into *T, name, usage string) {
	cmd.Flags().Var(value{s.kind, func(text string) (err error) {
		*into, err = s.parse(text)
		return err
	}}, name, usage)
}

// optional leaves *into nil unless the flag is given.
func (s syntax[T]) optional(cmd *cobra.Command, into **T, name, usage string) {
	flag := cmd.Flags().VarPF(value{s.kind, func(text string) error {
		parsed, err := s.parse(text)
		*into = &parsed
		return err
	}}, name, "", usage)
	if s.kind == aSwitch.kind {
		flag.NoOptDefVal = "true"
	}
}

// namesFlag takes names or scopes, repeated or parted by commas or spaces.
// Given but empty, it makes an empty list rather than none.
func namesFlag(cmd *cobra.Command, into *[]string, name, usage string) {
	cmd.Flags().Var(value{"LIST", func(text string) error {
		*into = append(append([]string{}, *into...), names(text)...)
		return nil
	}}, name, usage)
}

// alsoSingular lets these flags for lists be typed without their last s.
func alsoSingular(cmd *cobra.Command, plurals ...string) {
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(name + onlyIf(slices.Contains(plurals, name+"s"), "s"))
	})
}

func names(texts ...string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(texts, " "), ",", " "))
}

func reasonFlag(cmd *cobra.Command, into *string) {
	cmd.Flags().StringVarP(into, "reason", "m", "", "why, for the record")
}

// needsReason adds a --reason that must be given.
func needsReason(cmd *cobra.Command, into *string) filler {
	reasonFlag(cmd, into)
	return needs("reason")
}

func needs(flags ...string) filler {
	return func(cmd *cobra.Command, _ []string) error {
		for _, name := range flags {
			if !cmd.Flags().Changed(name) {
				return UsageError("missing --%s", name)
			}
		}
		return nil
	}
}

func parseID(s string) (int64, error) {
	id, err := strconv.ParseInt(strings.TrimPrefix(strings.TrimSpace(s), "#"), 10, 64)
	if err != nil || id < 1 {
		return 0, errors.New("must be a number, such as 412")
	}
	return id, nil
}

// idArg reads the first argument, if there is one, as an id.
func idArg(into *int64) filler {
	return func(_ *cobra.Command, args []string) (err error) {
		if len(args) == 0 {
			return nil
		}
		if *into, err = parseID(args[0]); err != nil {
			return UsageError("the id %v", err)
		}
		return nil
	}
}

// nameArg takes the first argument, if there is one.
func nameArg(into *string) filler {
	return func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			*into = args[0]
		}
		return nil
	}
}

// proposalOrResource adds the flags that say what a hold or a lease is for.
func proposalOrResource(cmd *cobra.Command, proposal *int64, resource *string) filler {
	anID.flag(cmd, proposal, "proposal", "the proposal")
	cmd.Flags().StringVar(resource, "resource", "", "the resource's `NAME`")
	return func(*cobra.Command, []string) error {
		if (*proposal == 0) == (*resource == "") {
			return UsageError("give either --proposal ID or --resource NAME")
		}
		return nil
	}
}

// bodyArg takes a post's body from the second argument, --file or standard input.
func bodyArg(cmd *cobra.Command, into *string) filler {
	path := cmd.Flags().StringP("file", "f", "", "read the body from this `FILE`, or - for standard input")
	return func(cmd *cobra.Command, args []string) (err error) {
		switch {
		case len(args) > 1 && *path != "":
			return UsageError("give the body as an argument or with --file, not both")
		case len(args) > 1 && args[1] != "-":
			*into = args[1]
		case *path != "":
			*into, err = readText(cmd, *path)
		case len(args) == 1 && isTerminal(cmd.InOrStdin()):
			return UsageError("give the body as an argument, with --file, or on standard input")
		default:
			*into, err = readText(cmd, "-")
		}
		return err
	}
}

// mostText is far above any server's limit. It stops a wrong file from filling memory.
const mostText = 16 << 20

// readText reads a file, or standard input for "-".
func readText(cmd *cobra.Command, path string) (string, error) {
	file, err := open(cmd, path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), mostText+1))
	if len(data) > mostText {
		return "", fmt.Errorf("the text is longer than %d MiB", mostText>>20)
	}
	return string(data), err
}

func open(cmd *cobra.Command, path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(cmd.InOrStdin()), nil
	}
	return os.Open(path)
}

// descriptor gives a stream's file descriptor, or -1.
func descriptor(stream any) int {
	if file, ok := stream.(*os.File); ok {
		return int(file.Fd())
	}
	return -1
}

func isTerminal(stream any) bool { return term.IsTerminal(descriptor(stream)) }
