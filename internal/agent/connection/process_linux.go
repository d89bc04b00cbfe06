package connection

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// process gives a process's parent, and a start time that tells it from an earlier one with its id.
func process(pid int) (parent int, started string, err error) {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, "", err
	}
	// These follow the program's name, which may hold any character.
	const parentField, startField = 1, 19
	fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
	if len(fields) <= startField {
		return 0, "", errors.ErrUnsupported
	}
	parent, err = strconv.Atoi(fields[parentField])
	return parent, fields[startField], err
}
