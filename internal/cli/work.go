package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
	"example.org/commons/client"
)

// withAgents is calls for a summary that goes on, for a person, with what their agents are doing.
func withAgents[In, Out any](cmd *cobra.Command, route api.Route[In, Out], in *In, forPerson func(Out) bool, show func(s *screen, out Out, site string)) *cobra.Command {
	offerSpace(cmd, route.Name)
	return online(cmd, func(cmd *cobra.Command, c *client.Client) error {
		out, err := client.Call(cmd.Context(), c, route, *in)
		if err != nil {
			return err
		}
		return display(cmd, out, func(s *screen, out Out) {
			site := strings.TrimSuffix(c.URL(), "/")
			show(s, out, site)
			if !forPerson(out) {
				return
			}
			work, err := client.Call(cmd.Context(), c, api.GetWork, api.WorkRequest{})
			if err != nil {
				s.notef("commons: the agents' work is not shown: %v", err)
			}
			part(s, "Agents", work.Agents, showWork)
			if work.More {
				s.linef("These called last. For all: commons principal list")
			}
		})
	})
}

func showWork(s *screen, agents []api.Work) {
	for _, w := range agents {
		seen := onlyIf(!w.LastSeen.IsZero(), ", last seen "+when(w.LastSeen))
		s.linef("%s, %s%s%s", w.Agent, w.State, onlyIf(w.Branch != "", ", on the branch "+w.Branch), seen)
		for _, doing := range w.Doing {
			s.indent("Doing: " + doing.Text)
		}
		s.indent(onlyIf(len(w.Files) > 0, "Files: "+commas(w.Files)+onlyIf(w.MoreFiles, ", and more")))
		for _, wait := range w.Waits {
			s.indent("Waits: " + wait.Text)
		}
		s.indent(onlyIf(w.Last.Text != "", "Last:  "+w.Last.Text))
	}
}

func showStories(s *screen, stories []api.Story, site string) {
	if len(stories) == 0 {
		s.heading("Nothing was finished, failed, stopped or decided.")
	}
	for _, story := range stories {
		s.heading("%s%s:", strings.ToUpper(story.What[:1])+story.What[1:], onlyIf(story.More, ", the latest"))
		for _, told := range story.Sentences {
			s.indent(when(told.At) + "  " + told.Text + " " + site + told.Page)
		}
	}
}
