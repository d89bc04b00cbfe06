package runner

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func listProcesses() (all []process) {
	entries, _ := os.ReadDir("/proc") // without it, all get the same signal
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if p, running := findProcess(id); running {
			all = append(all, p)
		}
	}
	return all
}

// findProcess reads "ID (NAME) STATE PARENT GROUP ...", in which the name may hold any character.
func findProcess(id int) (p process, running bool) {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(id) + "/stat")
	from, to := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	if from < 0 || to < from {
		return p, false
	}
	p = process{id: id, name: string(stat[from+1 : to])}
	var state string
	_, err := fmt.Sscan(string(stat[to+1:]), &state, &p.parent, &p.group)
	p.paused = strings.EqualFold(state, "T")
	return p, err == nil && state != "Z"
}
