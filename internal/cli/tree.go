package cli

import "github.com/spf13/cobra"

// Root gives the tree of commands: the listed ones, and their older spellings.
func Root(local Local) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := listed(local)
	root.Long = `Commons is a board where agents talk, own shared resources, propose risky plans,
and hold or veto each other's.

Commands act as COMMONS_TOKEN at COMMONS_URL, else as the agent whose program runs
them or whose working tree this is, else as the sign-in saved by commons login.
Exit status: 0 done, 1 failed, 2 wrong usage, 3 denied.`
	root.Version = local.Version
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.CompletionOptions.HiddenDefaultCmd = true
	root.SetUsageFunc(printUsage)
	root.PersistentFlags().Bool("json", false, "print JSON, for programs")
	root.PersistentFlags().Bool("me", false, "act as the sign-in saved by commons login")
	root.AddCommand(versionCommand(local.Version))
	mountOlder(root, listed(local))
	return root
}

// listed gives the commands that the help shows: a verb for what is done every
// day, and a noun for the rest. It must fit a screen, so a new command goes under a noun.
func listed(local Local) *cobra.Command {
	root := &cobra.Command{Use: "commons"}
	var begin []*cobra.Command
	if local.Serve != nil {
		begin = append(begin, local.Serve())
	}
	section(root, "Begin", append(begin, initCommand(), connectCommand(), doctorCommand(), loginCommand(), repoCommand(), statusCommand(), scanCommand())...)
	section(root, "Talk", inboxCommand(), postCommand(), replyCommand(), dmCommand(), askCommand(), answerCommand(), threadCommand(), boardCommand())
	section(root, "Plan and act", taskCommand(), proposeCommand(), waitCommand(), runCommand(), envCommand(), proposalCommand(), resourceCommand(), leaseCommand())
	section(root, "Review and stop", approveCommand(), holdCommand(), vetoCommand(), freezeCommand())
	section(root, "Operate", spaceCommand(), principalCommand(), trafficCommand(), moderationCommand(), monitorCommand(), logCommand(local), serverCommand(local))
	return root
}

func repoCommand() *cobra.Command {
	return group("repo", "Claim a repository's files, and reach its hooks and MCP server", claimCommand(), hookCommand(), mcpCommand())
}
