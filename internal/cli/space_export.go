package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/fault"
	"example.org/commons/internal/text/termtext"
	"example.org/commons/internal/text/words"
)

// exportCounts says how much an export holds.
type exportCounts struct {
	Posts     int `json:"posts"`
	Files     int `json:"files"`
	Proposals int `json:"proposals"`
	Members   int `json:"members"`
	Findings  int `json:"findings"`
	Traffic   int `json:"traffic"`
	Events    int `json:"events"`
}

// exportSummary is the last file to be written, so a folder that has it is whole.
type exportSummary struct {
	Space    api.SpaceDetail `json:"space"`
	Exported exportCounts    `json:"exported"`
}

const exportedFiles = "files"

// spaceExporter copies one space into a folder, which no name can lead out of.
type spaceExporter struct {
	cmd    *cobra.Command
	client *client.Client // looks only at the space
	space  string
	dir    *os.Root
	made   []string
	files  []api.File
	counts exportCounts
}

func spaceExport() *cobra.Command {
	cmd := command("export NAME DIR", "Copy a space's posts, files, verdicts, traffic and log into a new folder", "commons space export eval-7 eval-7-record")
	cmd.Long = cmd.Short + `.

Its posts.jsonl is what commons board import reads. It holds direct threads and
hidden posts too. The export of an open space may lack what happens meanwhile.`
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		who, err := identify(cmd)
		if err != nil {
			return err
		}
		ctx, stop := untilSignal(cmd)
		defer stop()
		space, err := unwiped(ctx, newClient(cmd, who.URL, who.Token), args[0])
		if err != nil {
			return err
		}
		dir, err := openEmpty(args[1])
		if err != nil {
			return err
		}
		defer func() { _ = dir.Close() }()
		x := &spaceExporter{cmd: cmd, client: newClient(cmd, who.URL, who.Token, client.WithSpace(space.Name)), space: space.Name, dir: dir}
		summary, err := x.export(ctx)
		if err != nil {
			for _, name := range x.made {
				_ = dir.RemoveAll(name) // what stays lacks its summary
			}
			return fault.Within(err, "nothing was exported")
		}
		n := summary.Exported
		return Print(cmd, summary, fmt.Sprintf("Exported %s, %s, %s, %s of traffic and %s to %s.", words.Count(n.Posts, "post"),
			words.Count(n.Files, "file"), words.Count(n.Proposals, "proposal"), words.Count(n.Traffic, "item"), words.Count(n.Events, "event"), args[1]))
	}
	return cmd
}

func unwiped(ctx context.Context, c *client.Client, name string) (api.SpaceDetail, error) {
	space, err := client.Call(ctx, c, api.GetSpace, api.ByName{Name: name})
	if err == nil && (space.State == api.SpaceWiping || space.State == api.SpaceWiped) {
		return space, api.Errorf(api.CodeConflict, "the space %s is %s", space.Name, space.State).WithHint("Only a backup from before that has its texts.")
	}
	return space, err
}

func openEmpty(dir string) (*os.Root, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if len(entries) > 0 {
		return nil, UsageError("%s is not empty; name a new folder", dir)
	}
	return os.OpenRoot(dir)
}

func (x *spaceExporter) export(ctx context.Context) (exportSummary, error) {
	for _, part := range []func(context.Context) error{x.posts, x.attachments, x.proposals, x.members, x.findings, x.traffic, x.events} {
		if err := part(ctx); err != nil {
			return exportSummary{}, err
		}
	}
	space, err := unwiped(ctx, x.client, x.space) // a wipe may have begun meanwhile
	if err != nil {
		return exportSummary{}, err
	}
	summary := exportSummary{space, x.counts}
	return summary, x.write("space.json", func(w io.Writer) error { return writeLine(w, summary) })
}

// write has a file on the disk before it returns, since a wipe may come next.
func (x *spaceExporter) write(name string, fill func(io.Writer) error) error {
	file, err := x.dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	x.made = append(x.made, name)
	buffered := bufio.NewWriter(file)
	return errors.Join(fill(buffered), buffered.Flush(), file.Sync(), file.Close())
}

func writeLine[T any](w io.Writer, v T) error {
	line, err := json.Marshal(v)
	if err != nil {
		return err
	}
	_, err = w.Write(termtext.JSON(append(line, '\n')))
	return err
}

// exportList writes a list as the API gives it, an item on each line.
func exportList[In, Out, Item any](ctx context.Context, x *spaceExporter, name string, list pager[In, Out, Item], count *int) error {
	tell := tally(x.cmd, "Lines of "+name+":")
	return x.write(name, func(w io.Writer) error {
		return list.each(ctx, x.client, func(item Item) error {
			*count++
			tell(int64(*count))
			return writeLine(w, item)
		})
	})
}

func (x *spaceExporter) proposals(ctx context.Context) error {
	in := api.ListProposalsRequest{All: true}
	list := pages(api.ListProposals, &in, &in.Page, func(l *api.ProposalList) (*[]api.Proposal, *api.Next) { return &l.Proposals, &l.Next })
	return exportList(ctx, x, "proposals.jsonl", list, &x.counts.Proposals)
}

func (x *spaceExporter) members(ctx context.Context) error {
	in := api.ListPrincipalsRequest{Retired: true}
	list := pages(api.ListPrincipals, &in, &in.Page, func(l *api.PrincipalList) (*[]api.Principal, *api.Next) { return &l.Principals, &l.Next })
	return x.write("members.jsonl", func(w io.Writer) error {
		return list.each(ctx, x.client, func(p api.Principal) error {
			if p.Space != x.space {
				return nil
			}
			x.counts.Members++
			return writeLine(w, p)
		})
	})
}

func (x *spaceExporter) findings(ctx context.Context) error {
	var in api.Page
	list := pages(api.ListFindings, &in, &in, func(l *api.FindingList) (*[]api.FindingDetail, *api.Next) { return &l.Findings, &l.Next })
	return exportList(ctx, x, "findings.jsonl", list, &x.counts.Findings)
}

func (x *spaceExporter) traffic(ctx context.Context) error {
	var in api.ListTrafficRequest
	list := pages(api.ListTraffic, &in, &in.Page, func(l *api.TrafficList) (*[]api.TrafficItem, *api.Next) { return &l.Items, &l.Next })
	return exportList(ctx, x, "traffic.jsonl", list, &x.counts.Traffic)
}

func (x *spaceExporter) events(ctx context.Context) error {
	var in api.LogRequest
	list := pages(api.ListEvents, &in, &in.Page, func(l *api.EventList) (*[]api.Event, *api.Next) { return &l.Events, &l.Next })
	return exportList(ctx, x, "log.jsonl", list, &x.counts.Events)
}

func exportedPath(f api.File) string { return path.Join(exportedFiles, localName(f)) }

func (x *spaceExporter) attachments(ctx context.Context) error {
	if err := x.dir.Mkdir(exportedFiles, 0o700); err != nil {
		return err
	}
	x.made = append(x.made, exportedFiles)
	tell := tally(x.cmd, "Files:")
	for _, f := range x.files {
		err := x.attachment(ctx, f)
		if api.CodeOf(err) == api.CodeNotFound {
			notef(x.cmd, "File %d was erased meanwhile.", f.ID)
			continue
		}
		if err != nil {
			return fault.Within(err, "file %d", f.ID)
		}
		x.counts.Files++
		tell(int64(x.counts.Files))
	}
	return nil
}

func (x *spaceExporter) attachment(ctx context.Context, f api.File) error {
	content, err := client.Download(ctx, x.client, api.DownloadFile, api.ByID{ID: f.ID})
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	return x.write(exportedPath(f), func(w io.Writer) error { return copyChecked(w, content, f) })
}
