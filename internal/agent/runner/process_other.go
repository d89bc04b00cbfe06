//go:build unix && !linux && !darwin

package runner

// On these systems a command's processes are not told apart, so all get the same signal.

func listProcesses() []process { return nil }

func findProcess(int) (process, bool) { return process{}, false }
