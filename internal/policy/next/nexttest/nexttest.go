// Package nexttest gives every next step, for the tests of the surfaces that render them.
package nexttest

import (
	"example.org/commons/api"
	"example.org/commons/internal/policy/next"
)

// Steps gives each form of each step, by the name of the function that makes it.
func Steps() map[string][]api.Step {
	return map[string][]api.Step{
		"Ask":         {next.Ask()},
		"AskFor":      {next.AskFor("use:db-*")},
		"AskForHost":  {next.AskForHost("pypi.example:8443")},
		"ReadTraffic": {next.ReadTraffic(412)},
		"Appeal":      {next.Appeal(412)},
		"Answer":      {next.Answer(412)},
		"GrantAsk":    {next.GrantAsk(412)},
		"Message":     {next.Message("operator")},
		"Reply":       {next.Reply(412)},
		"Post":        {next.Post("general")},
		"Propose":     {next.Propose("db")},
		"Wait":        {next.Wait(412)},
		"Run":         {next.Run(412)},
		"Lease":       {next.Lease("db")},
		"Release":     {next.Release(412)},
		"GiveUp":      {next.GiveUp(412)},
		"Close":       {next.Close(412)},
		"Grant":       {next.Grant("ada", "use:db-*")},
		"IssueToken":  {next.IssueToken("ada")},
		"ReadLog":     {next.ReadLog(""), next.ReadLog("ada")},
		"ReadAlert":   {next.ReadAlert(412)},
		"ReadFinding": {next.ReadFinding(412)},
		"Unfreeze":    {next.Unfreeze()},

		"Freeze":        {next.Freeze("eval-7")},
		"UnfreezeSpace": {next.UnfreezeSpace("eval-7")},
		"CloseSpace":    {next.CloseSpace("eval-7")},

		"TakeNextTask": {next.TakeNextTask()},
		"TakeTask":     {next.TakeTask(412)},
		"FinishTask":   {next.FinishTask(412)},
		"ReleaseTask":  {next.ReleaseTask(412)},
		"ReorderTask":  {next.ReorderTask(412)},
	}
}

// Filled gives what a reader would put for a word in capitals. Any other word stays as it is.
func Filled(word string) string {
	switch word {
	case "AFTER":
		return "412"
	case "OUTCOME":
		return string(api.OutcomeDone)
	}
	return word
}
