package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/text/termtext"
)

func consoleCommand() *cobra.Command {
	var in api.SignInLinkRequest
	cmd := command("console [NAME]", "Print a link that signs you, or another person, in to the console once", "commons principal console", "commons principal console ada")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		link, err := client.Call(cmd.Context(), c, api.CreateSignInLink, in)
		if err != nil {
			return err
		}
		url := link.URL(c.URL())
		notef(cmd, "This link signs %s in, once, until %s.", link.Name, when(link.ExpiresAt))
		return Print(cmd, struct {
			api.SignInLink
			URL string `json:"url"`
		}{link, url}, url)
	}, func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			in.Name = args[0]
		}
		return nil
	})
}

func activityCommand() *cobra.Command {
	var in api.ActivityRequest
	cmd := command("activity [PERIOD]", "Count events and denials over the last hour, or another period", "commons log activity", "commons log activity 24h")
	return calls(cmd, api.GetActivity, &in, func(s *screen, a api.Activity) {
		table(s, "activity", "FROM EVENTS DENIALS", a.Intervals, func(i api.Interval) []string {
			return []string{i.Start.Format(time.RFC3339), strconv.FormatInt(i.Events, 10), strconv.FormatInt(i.Denials, 10)}
		})
	}, func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			if err := in.Period.UnmarshalText([]byte(args[0])); err != nil {
				return UsageError("PERIOD %v", err)
			}
		}
		return nil
	})
}

func contactsCommand() *cobra.Command {
	var in api.ContactsRequest
	cmd := command("contacts", "Count who has lately talked to whom", "commons principal contacts", "commons principal contacts --families")
	cmd.Flags().BoolVar(&in.Families, "families", false, "count between families")
	return calls(cmd, api.GetContacts, &in, func(s *screen, all api.Contacts) {
		table(s, "replies", "FROM TO POSTS", all.Contacts, func(c api.Contact) []string { return []string{c.From, c.To, strconv.Itoa(c.Posts)} })
		part(s, "Off the board, who reads what another wrote", all.OffBoard, readContactTable)
	})
}

func familyList() *cobra.Command {
	var in api.Page
	cmd := command("list", "List the families that you oversee", "commons principal family list")
	list := paged(cmd, api.ListFamilies, &in, &in, func(l *api.FamilyList) (*[]api.Family, *api.Next) { return &l.Families, &l.Next })
	return list.shownBy(cmd, func(s *screen, l api.FamilyList) {
		table(s, "families", "FAMILY SPONSOR MEMBERS STATE", l.Families, func(f api.Family) []string {
			return []string{f.Name, f.Sponsor, strconv.Itoa(f.Members), onlyIf(f.Suspended, string(api.Suspended))}
		})
	})
}

func proposalHistory() *cobra.Command {
	var in api.RevisionsRequest
	cmd := command("history ID", "Show what a proposal has said, newest first", "commons proposal history 412")
	list := paged(cmd, api.ListRevisions, &in, &in.Page, func(l *api.RevisionList) (*[]api.Revision, *api.Next) { return &l.Revisions, &l.Next })
	return list.shownBy(cmd, func(s *screen, l api.RevisionList) {
		for _, r := range l.Revisions {
			s.heading("Revision %d, %s", r.Revision, when(r.CreatedAt))
			s.fields("Title", r.Title, "Command", termtext.Command(r.Command), "Paths", commas(r.Paths), "Requests", commas(r.Requests),
				"Duration", r.Duration.String(), "Attempts", onlyIf(r.Attempts > 0, strconv.Itoa(r.Attempts)))
			s.quote(r.Plan)
		}
	}, idArg(&in.ID))
}

func checkLogCommand() *cobra.Command {
	cmd := command("check", "Have the server verify its own log; verify trusts it less", "commons log check", "commons log check --checkpoint saved.txt")
	file := cmd.Flags().String("checkpoint", "", "the log must also extend the checkpoint in this `FILE`")
	return online(cmd, func(cmd *cobra.Command, c *client.Client) (err error) {
		var saved []byte
		if *file != "" {
			if saved, err = os.ReadFile(*file); err != nil {
				return err
			}
		}
		check, err := client.Call(cmd.Context(), c, api.CheckLog, api.CheckLogRequest{Checkpoint: string(saved)})
		if err != nil {
			return err
		}
		if !check.Intact {
			return errors.New(check.Fault)
		}
		return Print(cmd, check, fmt.Sprintf("The server finds its %d events intact.", check.Events))
	})
}
