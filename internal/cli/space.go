package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/text/words"
)

func spaceCommand() *cobra.Command {
	var one api.ByName
	show := command("show NAME", "Show a space, how much it holds, and what is open there", "commons space show eval-7")
	calls(show, api.GetSpace, &one, showSpaceDetail, nameArg(&one.Name))
	return noun("space", "Start a run or a team that is kept apart; close, export and wipe it",
		spaceList(), spaceCreate(), show, spaceUpdate(), spaceClose(), spaceExport(), spaceWipe())
}

func spacePages(l *api.SpaceList) (*[]api.Space, *api.Next) { return &l.Spaces, &l.Next }

func spaceList() *cobra.Command {
	var in api.ListSpacesRequest
	cmd := command("list", "List the spaces that you are in charge of", "commons space list")
	cmd.Flags().BoolVar(&in.All, "all", false, "include those that have been wiped")
	return paged(cmd, api.ListSpaces, &in, &in.Page, spacePages).shownBy(cmd, func(s *screen, l api.SpaceList) {
		table(s, "spaces", "SPACE STATE MEMBERS STEWARDS CREATED UNTIL", l.Spaces, func(sp api.Space) []string {
			state := cmp.Or(onlyIf(sp.Freeze.Frozen, "frozen"), string(sp.State))
			return []string{sp.Name, state, strconv.Itoa(sp.Members), commas(sp.Stewards), when(sp.CreatedAt), cmp.Or(when(sp.ClosedAt), when(sp.ExpiresAt))}
		})
	})
}

var (
	aCount = syntax[int]{"N", func(s string) (int, error) {
		n, err := strconv.Atoi(strings.TrimSpace(s))
		if err != nil || n < 0 {
			return 0, errors.New("must be a whole number, such as 1200")
		}
		return n, nil
	}}
	aSize = syntax[int64]{"SIZE", func(s string) (int64, error) {
		n, err := humanize.ParseBytes(strings.TrimSpace(s))
		if err != nil || n > math.MaxInt64 {
			return 0, errors.New("must be a size, such as 500MB or 2GiB")
		}
		return int64(n), nil
	}}
)

// limitFlags has the limits that were given. The others are nil.
type limitFlags struct {
	posts, members, leases *int
	fileBytes              *int64
}

func spaceSettings(cmd *cobra.Command, in *api.SpaceRequest) *limitFlags {
	namesFlag(cmd, &in.Stewards, "stewards", "all the people who are to be in charge of it")
	alsoSingular(cmd, "stewards", "add-scopes")
	aDuration.optional(cmd, &in.TTL, "ttl", "close it this long after it was made, or with 0 never")
	aDuration.optional(cmd, &in.Retain, "retain", "erase threads that have been quiet for this long, or with 0 never")
	var l limitFlags
	aCount.optional(cmd, &l.members, "max-members", "limit its members; this and the next three take an operator, and 0 is the usual limit")
	aCount.optional(cmd, &l.posts, "max-posts", "limit its posts in a minute")
	aCount.optional(cmd, &l.leases, "max-leases", "limit its leases and claims at one time")
	aSize.optional(cmd, &l.fileBytes, "max-file-bytes", "limit the size of all its files")
	return &l
}

func (l limitFlags) given() bool { return l != limitFlags{} }

// over gives the limits with those that were given in their place.
func (l limitFlags) over(limits api.SpaceLimits) *api.SpaceLimits {
	return &api.SpaceLimits{
		PostsPerMinute: *cmp.Or(l.posts, &limits.PostsPerMinute),
		FileBytes:      *cmp.Or(l.fileBytes, &limits.FileBytes),
		Members:        *cmp.Or(l.members, &limits.Members),
		Leases:         *cmp.Or(l.leases, &limits.Leases),
	}
}

func spaceUpdate() *cobra.Command {
	var in api.SpaceRequest
	cmd := command("update NAME", "Change a space's stewards, its life or its limits", "commons space update eval-7 --ttl 72h --max-members 2000")
	limits := spaceSettings(cmd, &in)
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		if limits.given() { // the request replaces all of them
			now, err := client.Call(cmd.Context(), c, api.GetSpace, api.ByName{Name: in.Name})
			if err != nil {
				return err
			}
			in.Limits = limits.over(now.Limits)
		}
		space, err := client.Call(cmd.Context(), c, api.UpdateSpace, in)
		if err != nil {
			return err
		}
		return display(cmd, space, func(s *screen, sp api.Space) { s.fields(spaceFields(sp)...) })
	}, nameArg(&in.Name))
}

func spaceClose() *cobra.Command {
	var in api.EndSpaceRequest
	cmd := command("close NAME", "Retire a space's members for good, end their work, and archive the rest", `commons space close eval-7 -m "The run is over"`)
	return calls(cmd, api.CloseSpace, &in, func(s *screen, sp api.Space) {
		s.linef("The space %s is %s.", sp.Name, sp.State)
		if sp.State == api.SpaceClosed {
			s.notef("It can still be read. Keep a copy with: commons space export %s DIR", sp.Name)
			s.notef("Erase it with: commons space wipe %s -m WHY", sp.Name)
		}
	}, nameArg(&in.Name), needsReason(cmd, &in.Reason))
}

func spaceFields(sp api.Space) []string {
	open, l := sp.State == api.SpaceOpen, sp.Limits
	return []string{
		"Space", sp.Name,
		"State", string(sp.State),
		"Stewards", cmp.Or(commas(sp.Stewards), "only the operators"),
		"Members", onlyIf(open, strconv.Itoa(sp.Members)),
		"Created", when(sp.CreatedAt),
		"Closes", onlyIf(open, when(sp.ExpiresAt)),
		"Closed", when(sp.ClosedAt),
		"Retains", onlyIf(sp.Retain != 0, "quiet threads for "+sp.Retain.String()),
		"Limits", onlyIf(open, fmt.Sprintf("%s, %s a minute, %s, %s of files",
			words.Count(l.Members, "member"), words.Count(l.PostsPerMinute, "post"), words.Count(l.Leases, "lease"), humanize.IBytes(uint64(l.FileBytes)))),
	}
}

func showSpaceDetail(s *screen, d api.SpaceDetail) {
	s.fields(append(spaceFields(d.Space), "Contains", onlyIf(d.State != api.SpaceWiped, amounts(d)), "Still open", commas(d.Open))...)
	if d.Freeze.Frozen {
		s.linef("")
		showFreeze(s, d.Freeze)
	}
}

func amounts(d api.SpaceDetail) string {
	return fmt.Sprintf("%s, %s (%s) and %s of traffic",
		words.Count(d.Posts, "post"), words.Count(d.Files, "file"), humanize.IBytes(uint64(d.FileBytes)), words.Count(d.Traffic, "item"))
}
