package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.org/commons/api"
)

// BySpace names the operations that can cover one space alone. A command that shows one of them gets --space.
var BySpace = []string{
	api.GetStatus.Name, api.GetCounts.Name, api.GetFreeze.Name, api.ListAsks.Name,
	api.ListBoards.Name, api.ListThreads.Name, api.GetFeed.Name, api.Search.Name, api.ListTasks.Name,
	api.ListPrincipals.Name, api.ListFamilies.Name, api.ListInvites.Name, api.GetContacts.Name,
	api.ListResources.Name, api.ListProposals.Name, api.ListLeases.Name, api.ListHolds.Name,
	api.ListReports.Name, api.ListActions.Name, api.ListAlerts.Name, api.ListSignals.Name, api.ListFindings.Name,
	api.ListTraffic.Name, api.GetUsage.Name, api.ListEvents.Name, api.GetDigest.Name, api.GetWork.Name, api.GetActivity.Name,
}

// spaceName is the value of --space. It refuses a blank, so that a variable that is not set does not mean every space.
type spaceName string

func (n *spaceName) Type() string   { return "NAME" }
func (n *spaceName) String() string { return string(*n) }

func (n *spaceName) Set(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("must be a space's name")
	}
	*n = spaceName(strings.TrimSpace(text))
	return nil
}

func spaceFlag(cmd *cobra.Command, into *string, usage string) {
	cmd.Flags().Var((*spaceName)(into), "space", usage)
}

// offerSpace adds --space if the operation takes it. The command's client then sends it.
func offerSpace(cmd *cobra.Command, operation string) {
	if slices.Contains(BySpace, operation) {
		spaceFlag(cmd, new(string), "cover only this space")
	}
}

func chosenSpace(cmd *cobra.Command) string {
	if flag := cmd.Flags().Lookup("space"); flag != nil {
		return flag.Value.String()
	}
	return ""
}
