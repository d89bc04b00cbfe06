package cli

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
)

// command makes a command whose arguments are counted by its usage line, in
// which [X] may be left out and X... may repeat.
func command(use, short string, examples ...string) *cobra.Command {
	words := strings.Fields(use)[1:]
	return &cobra.Command{
		Use:     use,
		Short:   short,
		Example: "  " + strings.Join(examples, "\n  "),
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < len(words) && !strings.HasPrefix(words[len(args)], "[") {
				return fmt.Errorf("missing %s", words[len(args)])
			}
			if len(args) > len(words) && !strings.Contains(use, "...") {
				return fmt.Errorf("too many arguments for %q (text with spaces needs quotes)", cmd.Use)
			}
			return nil
		},
	}
}

// group gathers the commands about one kind of thing. Alone, it prints its help.
func group(name, short string, verbs ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(verbs...)
	var examples []string
	for _, verb := range verbs[:min(len(verbs), 3)] {
		first, _, _ := strings.Cut(verb.Example, "\n")
		examples = append(examples, first)
	}
	cmd.Example = strings.Join(examples, "\n")
	return cmd
}

// noun is a group that, alone, does what its first verb does, which is to list or show.
func noun(name, short string, verbs ...*cobra.Command) *cobra.Command {
	cmd := group(name, short, verbs...)
	cmd.RunE = verbs[0].RunE
	cmd.Flags().AddFlagSet(verbs[0].Flags())
	return cmd
}

// filler completes a request from a command's arguments.
type filler func(cmd *cobra.Command, args []string) error

// calls makes cmd send *in to route, once fill has completed it, and show the reply.
func calls[In, Out any](cmd *cobra.Command, route api.Route[In, Out], in *In, show func(*screen, Out), fill ...filler) *cobra.Command {
	offerSpace(cmd, route.Name)
	var key string
	if route.Method != http.MethodGet {
		cmd.Flags().StringVar(&key, "idempotency-key", "", "repeating the command with this `KEY` changes nothing more")
	}
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		out, err := client.Call(cmd.Context(), c, route, *in, client.WithIdempotencyKey(key))
		if err != nil {
			return err
		}
		return display(cmd, out, show)
	}, fill...)
}

// online makes cmd read its arguments, and then run with a client.
func online(cmd *cobra.Command, run func(*cobra.Command, *client.Client) error, fill ...filler) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for _, f := range fill {
			if err := f(cmd, args); err != nil {
				return err
			}
		}
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		return run(cmd, c)
	}
	return cmd
}

// largestPage is the most that a server gives at once.
const largestPage = 1000

// pager reads a list across its pages. page points into *in.
type pager[In, Out, Item any] struct {
	route api.Route[In, Out]
	in    *In
	page  *api.Page
	parts func(*Out) (*[]Item, *api.Next)
}

// paged gives cmd the flags that choose a part of a list.
func paged[In, Out, Item any](cmd *cobra.Command, route api.Route[In, Out], in *In, page *api.Page, parts func(*Out) (*[]Item, *api.Next)) pager[In, Out, Item] {
	cmd.Flags().IntVarP(&page.Limit, "limit", "n", 50, "show at most `N`, or with 0 all")
	cmd.Flags().StringVar(&page.Cursor, "cursor", "", "go on from where an earlier list ended")
	offerSpace(cmd, route.Name)
	return pages(route, in, page, parts)
}

func pages[In, Out, Item any](route api.Route[In, Out], in *In, page *api.Page, parts func(*Out) (*[]Item, *api.Next)) pager[In, Out, Item] {
	return pager[In, Out, Item]{route, in, page, parts}
}

// each hands over every item, and holds one page at a time.
func (p pager[In, Out, Item]) each(ctx context.Context, c *client.Client, take func(Item) error) error {
	for p.page.Limit = largestPage; ; {
		out, err := client.Call(ctx, c, p.route, *p.in)
		if err != nil {
			return err
		}
		items, next := p.parts(&out)
		for _, item := range *items {
			if err := take(item); err != nil {
				return err
			}
		}
		if p.page.Cursor = next.Next; next.Next == "" {
			return nil
		}
	}
}

// fetch joins as many pages as the limit takes into one reply.
func (p pager[In, Out, Item]) fetch(cmd *cobra.Command, c *client.Client) (Out, error) {
	limit, all := p.page.Limit, []Item{}
	for {
		p.page.Limit = largestPage
		if limit != 0 {
			p.page.Limit = min(limit-len(all), largestPage)
		}
		out, err := client.Call(cmd.Context(), c, p.route, *p.in)
		if err != nil {
			return out, err
		}
		items, next := p.parts(&out)
		all = append(all, *items...)
		if next.Next == "" || (limit != 0 && len(all) >= limit) {
			*items = all
			return out, nil
		}
		p.page.Cursor = next.Next
	}
}

// print shows the list, and how to go on.
func (p pager[In, Out, Item]) print(cmd *cobra.Command, c *client.Client, show func(*screen, Out)) error {
	out, err := p.fetch(cmd, c)
	if err != nil {
		return err
	}
	return display(cmd, out, func(s *screen, out Out) {
		show(s, out)
		if _, next := p.parts(&out); next.Next != "" {
			s.notef("There is more. Add --cursor %s to go on, or --limit 0 for all.", next.Next)
		}
	})
}

// shownBy makes cmd print the list.
func (p pager[In, Out, Item]) shownBy(cmd *cobra.Command, show func(*screen, Out), fill ...filler) *cobra.Command {
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error { return p.print(cmd, c, show) }, fill...)
}
